"""The project that a command's flags name."""

from argparse import Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tieout.dbt.project import Project


def project_of(arguments: Namespace) -> "Project":
    # It imports dbt, which a command on a folder does without.
    from tieout.dbt.project import Project, find_project

    return Project(find_project(arguments.project_dir), arguments.profiles_dir, arguments.target, arguments.vars)
