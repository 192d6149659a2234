"""`tieout review`: a match's suggestions, as a workbook for a person to answer."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from tieout.base.terminal import counted, show
from tieout.cli.project import project_of
from tieout.close.review import suggestions_of, write_review
from tieout.close.subject import opened


def run(arguments: Namespace) -> int:
    with opened(arguments.name, partial(project_of, arguments)) as subject:
        suggestions = suggestions_of(subject.warehouse, subject.node)
    if not suggestions:
        show("There is nothing to suggest, so no workbook was written.")
        return 0
    write_review(Path(arguments.file), suggestions)
    show(f"Wrote {counted(len(suggestions), 'suggestion')} to {arguments.file}. Put yes under accept, save, and run:")
    show(f"  tieout decide {arguments.name} {arguments.file} --prepared-by NAME --approved-by NAME")
    return 0
