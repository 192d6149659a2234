"""A bank reconciliation as a project: its sources, models, seeds and tests."""

from pathlib import Path
from typing import Any

import yaml

from tieout.base.errors import TieoutError
from tieout.close.plan import MatchPlan
from tieout.close.review import DECISION_COLUMNS
from tieout.infer.options import SIDES
from tieout.scaffold.files import Code, Line, as_yaml, jinja, model, normalize_call, source_options, write_folder
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_TABLES = {"left": "ledger", "right": "bank"}
_ACCOUNTS = "line,contains,account\nbank,,Bank\nfees,,Bank fees\ninterest,,Interest\n"
_RESULTS = {
    "matches": "Each member of a match, with the rule that made it.",
    "open_items": "Rows that are in no match.",
    "suggestions": "Candidates for open bank lines. `tieout review` writes them to a workbook.",
    "decisions": "What became of each decision.",
    "summary": "Counts and totals for each side, outcome and reason.",
}


def write_bank(
    project: Path, folder: Path, scratch: Scratch, plan: MatchPlan, as_of: str | None, names: dict[str, str]
) -> None:
    """`names` has the `company` and the `account`."""
    name, options = folder.name, plan.match_options()
    # A mistake in the flags should show now, not at the first build.
    scratch.compile("matched", "match", *map(Relation, SIDES), **options, as_of=plan.as_of())

    def ref(suffix: str) -> Code:
        return Code(f"ref('{name}__{suffix}')")

    options |= {"decisions": ref("decided"), **as_of_option(as_of)}
    models = {
        **{
            table: (f"The {side} export, one row for each record.", side_model(name, table, plan, side))
            for side, table in _TABLES.items()
        },
        "matched": (
            "Holds the rules. Query the models below it instead.",
            model("match", [ref("ledger"), ref("bank")], options),
        ),
        **{result: (grain, model(result, [ref("matched")], {})) for result, grain in _RESULTS.items()},
        "statement": (
            "The two balances, each adjusted by what only the other side has.",
            f"{{{{ config(meta={jinja(names)}) }}}}\n" * bool(names)
            + model("bank_reconciliation", [ref("matched")], {}),
        ),
        "journal": (
            "Entries for what the books lack.",
            model("journal", [ref("matched")], {"accounts": ref("accounts")}),
        ),
        "closing": ("The month as `tieout sign` keeps it.", model("closing", [ref("statement")], {})),
    }
    tests = {
        "summary": [
            {"tieout.conservation": {"arguments": {"outputs": [str(ref("matches")), str(ref("open_items"))]}}},
            # A month may tie with items to book, which are then the journal's work.
            {"tieout.no_differences": {"config": {"severity": "warn"}}},
        ],
        "statement": ["tieout.balances"],
    }
    sources = {table: plan.sides[side].source for side, table in _TABLES.items()}
    write_month(project, folder, models, tests, sources, {"accounts": _ACCOUNTS})


def as_of_option(day: str | None) -> dict[str, Code]:
    return {"as_of": Code(f"var('tieout_as_of', {day!r})")} if day else {}


def side_model(source: str, table: str, plan: MatchPlan, side: str) -> str:
    call = normalize_call(source, table, plan.columns[side], macro="transactions", where=plan.where.get(side))
    return f"{{{{ {call} }}}}\n"


def write_month(
    project: Path,
    folder: Path,
    models: dict[str, tuple[str, str]],
    tests: dict[str, Any],
    sources: dict[str, dict[str, Any]],
    seeds: dict[str, str],
) -> None:
    """`models` are (description, SQL) by the end of their names. An empty seed of decisions is added."""
    name = folder.name
    settings = yaml.safe_load((project / "dbt_project.yml").read_text(encoding="utf-8"))
    seed_folder = project / settings.get("seed-paths", ["seeds"])[0] / name
    if seed_folder.exists():
        raise TieoutError(f"{seed_folder} exists already. Choose another name, or delete it first.")
    seeds = {"decided": ",".join(DECISION_COLUMNS) + "\n", **seeds}
    tables = [
        Line(name=table, config={"meta": {"tieout": source_options(options, Path(), project)}})
        for table, options in sources.items()
    ]
    described = [
        {
            "name": f"{name}__{suffix}",
            "description": grain,
            **({"data_tests": tests[suffix]} if suffix in tests else {}),
        }
        for suffix, (grain, _) in models.items()
    ]
    # dbt would guess a number for an id, and lose its leading zeros.
    typed = [
        {
            "name": f"{name}__{suffix}",
            "config": {"column_types": Line(dict.fromkeys(text.split()[0].split(","), "varchar"))},
        }
        for suffix, text in seeds.items()
    ]
    properties = as_yaml({"sources": [{"name": name, "tables": tables}]}, {"models": described}, {"seeds": typed})
    write_folder(
        folder, {f"{name}__{suffix}.sql": sql for suffix, (_, sql) in models.items()} | {f"{name}.yml": properties}
    )
    write_folder(seed_folder, {f"{name}__{suffix}.csv": text for suffix, text in seeds.items()})
