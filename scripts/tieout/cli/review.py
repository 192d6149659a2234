"""`tieout review`: a match's suggestions, as a workbook for a person to answer."""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.terminal import counted, show
from tieout.cli.project import project_of
from tieout.close.review import labels_in, suggestions_of, write_review
from tieout.close.subject import opened


def run(arguments: Namespace) -> int:
    with opened(arguments.name, partial(project_of, arguments)) as subject:
        suggestions = suggestions_of(subject.warehouse, subject.node)
        known: set[str] = set()
        # A match that takes no decisions can still be looked through.
        with suppress(TieoutError):
            known = labels_in(subject.seed())
    if not suggestions:
        show("There is nothing to suggest, so no workbook was written.")
        return 0
    write_review(Path(arguments.file), suggestions, known)
    count = counted(len(suggestions), "suggestion")
    show(f"Wrote {count} to {arguments.file}. Put yes or no under accept, save, and run:")
    show(f"  tieout decide {arguments.name} {arguments.file} --prepared-by NAME --approved-by NAME")
    return 0
