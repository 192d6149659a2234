"""`tieout decide`: a person's answers to suggestions, as decisions."""

import datetime
import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from tieout.base.terminal import counted, show
from tieout.cli.project import project_of
from tieout.close.review import add_to_seed, decisions_in, labels_in, suggestions_of
from tieout.close.subject import opened


def run(arguments: Namespace) -> int:
    with opened(arguments.name, partial(project_of, arguments)) as subject:
        seed, suggestions = subject.seed(), suggestions_of(subject.warehouse, subject.node)
        given = {name: getattr(arguments, name) for name in ("prepared_by", "approved_by")}
        given |= {"decided_on": datetime.date.today().isoformat(), "as_of": subject.as_of}
        if not subject.folder:
            given["reconciliation"] = subject.warehouse.owner(subject.node).name
    lines = decisions_in(Path(arguments.file), suggestions, labels_in(seed), given)
    if not lines:
        show(f"{arguments.file} answers nothing new.")
        return 0
    add_to_seed(seed, lines)
    again = "the same `tieout match` again" if subject.folder else "`dbt build`"
    count = counted(len({line["decision"] for line in lines}), "decision")
    show(f"Added {count} to {os.path.relpath(seed)}. Run {again}.")
    return 0
