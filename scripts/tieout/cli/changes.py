"""`tieout changes`: what a branch does to the data, model by model."""

from argparse import Namespace
from pathlib import Path

from tieout.base.errors import TieoutError
from tieout.base.terminal import progress, show, value
from tieout.changes.branch import Branch
from tieout.changes.comment import as_comment, first_changed, not_compared
from tieout.changes.comparing import compare_models
from tieout.cli.all_tables import as_json, show_tables
from tieout.cli.project import project_of
from tieout.comparison.comparing import Compared, Wanted
from tieout.comparison.options import Comparison
from tieout.comparison.tables import exit_status, write_report
from tieout.dbt.project import Project
from tieout.infer.options import Reading
from tieout.report.files import Files
from tieout.warehouse.scratch import Scratch

_LABELS = {"left": "production", "right": "this branch"}


def run(arguments: Namespace) -> int:
    if not (arguments.state or arguments.against):
        raise TieoutError("say where production is: its manifest with --state DIR, or its target with --against.")
    project = project_of(arguments)
    against = arguments.against and Project(project.folder, arguments.profiles_dir, arguments.against, arguments.vars)
    flags = {name: getattr(arguments, name) for name in ("key", "ignore", "sensitive", "tolerance")}
    asked = Comparison(Reading(""), Reading(""), shared_columns=True, is_one_of_many=True, **flags)
    with progress("Finding the modified models"):
        state = Path(arguments.state).resolve() if arguments.state else None
        branch = Branch(project, state, against, arguments.select or (), asked)
    wanted = Wanted(Files(arguments.html, counts_only=not arguments.values), examples=arguments.values, labels=_LABELS)
    with Scratch(project.folder) as scratch, branch.pairs() as pairs:
        tables = compare_models(scratch, branch, pairs, wanted)
        if arguments.json:
            print(as_json(tables))
        elif arguments.markdown:
            print(as_comment(tables))
        else:
            _show(tables)
        write_report(scratch, tables, wanted)
    return exit_status(tables)


def _show(tables: list[Compared]) -> None:
    if not tables:
        show("No model is modified.")
        return
    show_tables(tables, "model")
    show("Production is on the left.")
    if first := first_changed(tables):
        show(f"The change first appears in {', '.join(first)}.")
    for table in tables:
        for column in not_compared(table):
            show(f"{table.name}.{column}: its values are not compared, so rows may have changed.")
        for cause in (cause for cause in table.causes if "example" in cause):
            key, left, right = cause["example"].values()
            show(f"{table.name}.{cause['field']} at {', '.join(map(value, key))}: {value(left)} -> {value(right)}")
