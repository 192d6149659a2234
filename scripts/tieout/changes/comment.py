"""What a branch does to the data, as a comment for its pull request."""

from collections.abc import Sequence

from tieout.base.terminal import counted, value
from tieout.comparison.comparing import Compared
from tieout.infer.options import SIDES
from tieout.report.text import inert

_NOT_CHECKED = ("broke", "unchecked")
_WORDS = {"differs": "changed", "right_only": "new", "left_only": "removed"} | dict.fromkeys(
    _NOT_CHECKED, "not checked"
)
_NOT_COMPARED = "not compared"
_SET_ASIDE = ("duplicate_key", "held", "null_key", "rejected")
_MOST_CAUSES = 10
_MOST_CHARACTERS = 55_000
"""GitHub refuses a comment of more than 65,536."""
_MOST_NAMES = 50


def as_comment(tables: Sequence[Compared]) -> str:
    """`tables` are in the order of the graph."""
    if not tables:
        return "## tieout: no model is modified"
    found = [table for table in tables if table.status != "agrees"]
    broken = sum(table.status in _NOT_CHECKED for table in tables)
    changed, models = len(found) - broken, counted(len(tables), "model")
    title = f"the data of {changed:,} of {models} changes" + f", and {broken:,} could not be checked" * bool(broken)
    if broken and not changed:
        title = f"{broken:,} of {models} could not be checked"
    lines = [f"## tieout: {title}", ""]
    if first := first_changed(tables):
        lines += [f"The change first appears in {_names(first)}.", ""]
    if found:
        lines += [
            "| Model | Status | Rows added | Rows removed | Rows changed | What changed |",
            "|---|---|--:|--:|--:|---|",
        ]
    size = 0
    for shown, table in enumerate(found):
        line = f"| {' | '.join(_cells(table))} |"
        if (size := size + len(line)) > _MOST_CHARACTERS:
            lines += ["", f"And {counted(len(found) - shown, 'more model')}. `--html` reports them all."]
            break
        lines.append(line)
    if same := [table for table in tables if table.status == "agrees"]:
        lines += [""] * bool(found) + [f"The same as in production: {_names([table.name for table in same])}."]
        limits = [f"- {inert(table.name)}: {inert(note)}" for table in same for note in table.limits]
        lines += ["", *limits[:_MOST_NAMES]] * bool(limits)
    return "\n".join(lines)


def not_compared(table: Compared) -> list[str]:
    """The columns whose types kept their values from being compared."""
    return list(table.found.get("schema", {}).get("types", ()))


def rows_changed(table: Compared) -> int | str:
    """Never a zero for values that were not looked at."""
    count = table.count("left", "different")
    return count if count or ("left" in table.found and not not_compared(table)) else _NOT_COMPARED


def first_changed(tables: Sequence[Compared]) -> list[str]:
    """The models at which a change to production's data starts."""
    origins = {name for table in tables if table.status == "differs" for name in table.found["first_in"]}
    return [table.name for table in tables if table.name in origins]


def _names(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if names[_MOST_NAMES:] else ""
    return ", ".join(f"**{inert(name)}**" for name in names[:_MOST_NAMES]) + more


def _cells(table: Compared) -> list[str]:
    shown = [""] * 3
    if "left" in table.found:
        changed = rows_changed(table)
        shown = [f"{table.count(side, f'{side}_only'):,}" for side in ("right", "left")]
        shown.append(changed if isinstance(changed, str) else "at least " * bool(not_compared(table)) + f"{changed:,}")
    return [inert(table.name), _WORDS[table.status], *shown, "<br>".join(map(inert, _what_changed(table)))]


def _what_changed(table: Compared) -> list[str]:
    if "left" not in table.found:
        return [" ".join(table.found.get("error", "").split())]
    schema, lines = table.found["schema"], []
    lines += [f"column {name} added" for name in schema.get("right_only", ())]
    lines += [f"column {name} removed" for name in schema.get("left_only", ())]
    lines += [f"{name}: {_NOT_COMPARED}" for name in not_compared(table)]
    for cause in table.causes[:_MOST_CAUSES]:
        lines.append(f"{cause['field']}: {counted(cause['rows'], 'row')} ({cause['pattern']})")
        if example := cause.get("example"):
            key = ", ".join(map(value, example["key"]))
            lines[-1] += f", as at {key}: {value(example['left'])} to {value(example['right'])}"
    lines += [f"and {len(table.causes) - _MOST_CAUSES:,} more"] * (len(table.causes) > _MOST_CAUSES)
    for outcome in _SET_ASIDE:
        if count := sum(table.count(side, outcome) for side in SIDES):
            lines.append(f"{counted(count, 'row')} set aside as {outcome}")
    if not table.key and (table.count("left", "left_only") or table.count("right", "right_only")):
        lines.append("It has no key, so a changed row counts as removed and added.")
    if (origins := table.found["first_in"]) not in ([], [table.name]):
        lines.append(f"below {', '.join(origins)}")
    return lines + table.check.messages + table.limits
