"""Carries suggestions to a person in a workbook, and their answers back as decisions."""

import csv
import hashlib
import io
import itertools
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from operator import itemgetter
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.exceptions import InvalidFileException

from tieout.base.errors import TieoutError
from tieout.base.spreadsheet import write_seed
from tieout.infer.options import SIDES
from tieout.macros import Node
from tieout.report import xlsx
from tieout.warehouse.connection import Warehouse

DECISION_COLUMNS = (
    *("decision", "action", "left_id", "left_amount", "left_fingerprint", "right_id", "right_amount"),
    *("right_fingerprint", "reason", "prepared_by", "approved_by", "decided_on"),
)

_SHEET = "Suggestions"
_PEOPLE = ("prepared_by", "approved_by")
_YES, _NO = ("yes", "y", "x", "1", "true", "accept", "ok", "✓"), ("no", "n", "0", "false")

Record = dict[str, Any]


@dataclass(frozen=True)
class Suggestion:
    members: Sequence[Record]

    @property
    def seal(self) -> str:
        """Changes with any of its rows, and not with its rank."""
        rows = sorted((row["side"], row["id"], row["fingerprint"]) for row in self.members)
        return "s" + hashlib.sha256(repr(rows).encode()).hexdigest()[:15]

    def cells(self) -> Record:
        first = self.members[0]
        cells = {"accept": None, **{name: first[name] for name in ("suggestion_id", "rank", "why", "difference")}}
        shown = list(first)[list(first).index("fingerprint") + 1 :]
        for side in SIDES:
            rows = [row for row in self.members if row["side"] == side]
            cells |= {
                f"{side}_id": ", ".join(row["id"] for row in rows),
                f"{side}_date": max((row["date"] for row in rows if row["date"]), default=None),
                f"{side}_text": " | ".join(" ".join(filter(None, (row[name] for name in shown))) for row in rows),
                f"{side}_amount": sum(row["amount"] for row in rows),
            }
        return cells | dict.fromkeys(("note", *_PEOPLE)) | {"seal": self.seal}


def suggestions_of(warehouse: Warehouse, matched: Node) -> list[Suggestion]:
    query = warehouse.macros.text("suggestions", *warehouse.reading(matched))
    rows = sorted(warehouse.records(query), key=itemgetter("suggestion_id", "side", "id"))
    return [Suggestion(list(members)) for _, members in itertools.groupby(rows, lambda row: row["suggestion_id"])]


def write_review(path: Path, suggestions: Sequence[Suggestion], known: Collection[str]) -> None:
    """It replaces a workbook whose answers are all `known` as decisions."""
    if path.exists() and any(_label(row, is_yes) not in known for _, row, is_yes in _answers(path)):
        raise TieoutError(f"{path} holds answers, which would be lost. Name a new file, or delete it.")
    rows = [each.cells() for each in suggestions]
    widths = {"accept": 8, "rank": 6, "why": 48, "left_text": 48, "right_text": 48}
    path.parent.mkdir(parents=True, exist_ok=True)
    with xlsx.writing(path) as book:
        values = (list(row.values()) for row in rows)
        sheet = book.add(_SHEET, list(rows[0]), values, [widths.get(name, 14) for name in rows[0]])
        sheet.data_validation(1, 0, len(rows), 0, {"validate": "list", "source": ["yes", "no"], "show_error": False})


def decisions_in(path: Path, suggestions: Sequence[Suggestion], known: Collection[str], given: Record) -> list[Record]:
    """The lines for the answers that are not `known` yet. `given` has what a row may leave blank."""
    standing = {each.seal: each for each in suggestions}
    lines: list[Record] = []
    problems = []
    users: dict[tuple[str, str], int] = {}
    for number, row, is_yes in _answers(path):
        suggestion = standing.get(row["seal"])
        if (earlier := _label(row, not is_yes)) in known:
            problems.append(
                f"{path}, row {number}: it was answered otherwise. "
                f"First delete the decision {earlier} from the file of decisions."
            )
        if _label(row, is_yes) in known or earlier in known or not (is_yes or suggestion):
            continue
        people = {name: str(row.get(name) or given[name] or "").strip() for name in _PEOPLE}
        if problem := _problem(row, suggestion, people):
            problems.append(f"{path}, row {number}: {problem}")
        for member in suggestion.members if suggestion else ():
            side = member["side"]
            if is_yes and (other := users.setdefault((side, member["id"]), number)) != number:
                problems.append(f"{path}, rows {other} and {number} both take {member['id']}. Accept only one.")
            action = ("write_off" if member["difference"] else "manual_match") if is_yes else "not_a_match"
            why = member["why"] if is_yes else f"Not so: {member['why']}"
            lines.append(
                {
                    "decision": _label(row, is_yes),
                    "action": action,
                    **{f"{side}_{name}": member[name] for name in ("id", "fingerprint")},
                    f"{side}_amount": f"{member['amount']:f}",
                    "reason": " ".join(str(row.get("note") or why).split()).lstrip("=+-@ ") or why,
                    **given | people,
                }
            )
    if problems:
        raise TieoutError("\n".join([*dict.fromkeys(problems), "No decision was written."]))
    return lines


def read_seed(path: Path) -> list[Record]:
    return list(_seed_reader(path))


def labels_in(seed: Path) -> set[str]:
    return {row.get("decision", "") for row in read_seed(seed)}


def add_to_seed(path: Path, lines: Sequence[Record]) -> None:
    """Its own lines and columns stay."""
    reader = _seed_reader(path)
    rows, own = list(reader), list(reader.fieldnames or ())
    if own and "action" not in own:
        raise TieoutError(f"{path} has no column action. Save it again as CSV with commas.")
    columns = list(dict.fromkeys([*own, *DECISION_COLUMNS, *(name for line in lines for name in line)]))
    draft = path.with_name(f"{path.name}.new")
    write_seed(draft, columns, [*rows, *lines])
    draft.replace(path)


def _seed_reader(path: Path) -> "csv.DictReader[str]":
    return csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig") if path.exists() else "", newline=""))


def _problem(row: Record, suggestion: Suggestion | None, people: Record) -> str | None:
    if suggestion is None:
        return f"{row['right_id']} or {row['left_id']} has changed, or is no longer open. Run `tieout review` again."
    now = suggestion.cells()
    edited = [f"{side}_id" for side in SIDES if str(row[f"{side}_id"]) != now[f"{side}_id"]]
    edited += [name for name in ("difference", "left_amount", "right_amount") if _number(row[name]) != now[name]]
    if edited:
        return f"{' and '.join(edited)} was edited in the workbook, which changes nothing in the books. Undo that."
    if not all(people.values()) or len({name.lower() for name in people.values()}) == 1:
        return "it needs a preparer and another person as approver. Give --prepared-by and --approved-by."
    return None


def _number(cell: Any) -> Decimal | None:
    try:
        return Decimal(str(cell))
    except InvalidOperation:
        return None


def _label(row: Record, is_yes: bool) -> str:
    return f"{'' if is_yes else 'not '}{row['seal']}"


def _answers(path: Path) -> Iterator[tuple[int, Record, bool]]:
    """Each row that has an answer, with its number and whether that is yes."""
    needed = {"accept", "seal", "difference", *(f"{side}_{name}" for side in SIDES for name in ("id", "amount"))}
    try:
        header, *rows = openpyxl.load_workbook(path, data_only=True)[_SHEET].iter_rows(values_only=True)
    except (InvalidFileException, zipfile.BadZipFile, KeyError, ValueError):
        header = ()
    if not needed <= set(header):
        raise TieoutError(f"{path} is no workbook of `tieout review`, or has lost a column. Write it again.")
    for number, cells in enumerate(rows, 2):
        row = dict(zip(map(str, header), cells, strict=True))
        answer = "" if row["accept"] is None else str(row["accept"]).strip().lower()
        if answer in _YES + _NO:
            yield number, row, answer in _YES
        elif answer:
            raise TieoutError(f"{path}, row {number}: accept is '{row['accept']}'. Write yes or no, or leave it empty.")
