"""Signs a month, so that the next can start from it."""

from pathlib import Path
from typing import Any

import yaml

from tieout.base.errors import TieoutError
from tieout.base.spreadsheet import write_seed
from tieout.close.subject import Subject
from tieout.report.listing import Listing
from tieout.report.verdicts import current_result
from tieout.warehouse.connection import Warehouse
from tieout.warehouse.scratch import Scratch

_TYPES = {"as_of": "date", "date": "date"}


def sign(subject: Subject, prepared_by: str, approved_by: str) -> Path:
    """Returns the folder, or in a project the seed that it wrote."""
    if not (prepared_by.strip() and approved_by.strip()) or prepared_by.strip().lower() == approved_by.strip().lower():
        raise TieoutError("a month needs a preparer and another person as approver.")
    for each in (each for each in subject.findings if each["verdict"] != "differed"):
        raise TieoutError(f"the month is {each['verdict']}: {each['message'] or each['code']}. Mend that first.")
    about: dict[str, Any] = {"as_of": subject.as_of, "prepared_by": prepared_by, "approved_by": approved_by}
    if subject.folder:
        with Scratch(in_memory=True) as scratch:
            about["statement"] = _figures(scratch, subject.folder.load(scratch, "statement", "statement"))
        subject.folder.sign(about)
        return subject.folder.path
    warehouse = subject.warehouse
    statement, closing = (current_result(warehouse, subject.node, kind) for kind in ("bank_reconciliation", "closing"))
    if not (statement and closing):
        raise TieoutError(f"{subject.node['name']} has no built bank_reconciliation and closing. Add those models.")
    about["statement"] = _figures(warehouse, warehouse.relation(statement))
    name = f"{warehouse.owner(subject.node).name}__closed_{subject.as_of.replace('-', '_')}"
    seed = subject.seed().with_name(f"{name}.csv")
    if seed.exists():
        raise TieoutError(f"{seed} exists, so the month is signed already.")
    table = warehouse.relation(closing)
    built = warehouse.macros.texts(table)
    types = {column: _TYPES.get(column) or warehouse.macros.type_sql("text") for column in built["types"]}
    types["amount"] = built["types"]["amount"]["name"].upper()
    texts = Listing(warehouse, f"select * from {table}").query(instead=built["texts"])
    write_seed(seed, list(types), [dict(zip(types, row, strict=True)) for row in warehouse.rows(texts)])
    described = {"name": name, "config": {"column_types": types, "quote_columns": True, "meta": {"signed": about}}}
    seed.with_suffix(".yml").write_text(yaml.safe_dump({"seeds": [described]}, sort_keys=False), encoding="utf-8")
    return seed


def _figures(warehouse: Warehouse, statement: object) -> dict[str, Any]:
    position = warehouse.macros.quoted("position")
    rows = warehouse.rows(f"select line, amount, balances from {statement} order by {position}")
    if not rows or not all(balances for *_, balances in rows):
        raise TieoutError(
            "the statement has an unexplained difference, or rows that could not be read. Mend that first."
        )
    return {line: None if amount is None else f"{amount:f}" for line, amount, _ in rows}
