"""`tieout sign`: closes a month."""

import os
from argparse import Namespace
from functools import partial

from tieout.base.terminal import show
from tieout.cli.project import project_of
from tieout.close.signing import sign
from tieout.close.subject import opened


def run(arguments: Namespace) -> int:
    with opened(arguments.name, partial(project_of, arguments)) as subject:
        path, as_of = sign(subject, arguments.prepared_by, arguments.approved_by), subject.as_of
    how = f"--after {os.path.relpath(path)}" if subject.folder else f"carried=ref('{path.stem}')"
    show(f"Signed as of {as_of}, in {os.path.relpath(path)}. Start the next month with {how}.")
    return 0
