"""The flags that would settle a comparison of `tieout diff`, and what they really do."""

import contextlib
import io
import shlex
from collections.abc import Iterator
from dataclasses import replace

import duckdb

from tieout.base.errors import TieoutError
from tieout.base.sql import quoted
from tieout.base.terminal import counted
from tieout.comparison.models import build_compared, build_sides
from tieout.comparison.options import Comparison
from tieout.comparison.plan import Plan
from tieout.infer.options import SIDES, flag
from tieout.report.check import Advice
from tieout.warehouse.scratch import Scratch

MOST_ROWS = 1_000_000
"""Of both sides. To try the flags is to compare again, which a larger job is not made to wait for."""

Flag = tuple[str, str]


def advice_for(scratch: Scratch, asked: Comparison, plan: Plan, found: dict[str, dict[str, int]]) -> Advice | None:
    """Needs the result tables, and leaves the sides as the flags would make them."""
    rows = sum(sum(found[side].values()) for side in SIDES)
    flags = dict.fromkeys([*_for_fields(scratch), *(_for_pairing(scratch, plan, found) if rows <= MOST_ROWS else ())])
    if "duplicate_key" in found["left"] | found["right"]:
        flags["duplicates", "pair"] = None
    flags = {each: None for each in flags if not _is_given(asked, each)}
    if not flags:
        return None
    written = " ".join(f"{flag(name)}{'=' if value[0] == '-' else ' '}{shlex.quote(value)}" for name, value in flags)
    if rows > MOST_ROWS:
        return Advice(written, "may settle some of this. On so many rows, that was not tried.")
    for name, value in flags:
        asked = replace(asked, **{name: value if name == "duplicates" else [*getattr(asked, name), value]})  # type: ignore[arg-type]
    try:
        # What reading the files has to say was said the first time.
        with contextlib.redirect_stderr(io.StringIO()):
            build_sides(scratch, trial := Plan(scratch, asked))
        build_compared(scratch, trial.compare_options(), "trial")
    except (TieoutError, duckdb.Error):
        return None
    counts = scratch.macros.data("_unlogged_record", scratch.nodes["model.trial"])["counts"]
    before, after = found["left"].get("matched", 0), counts["left"].get("matched", 0)
    left, right = (sum(counts[side].values()) - after - counts[side].get("dropped", 0) for side in SIDES)
    if after <= before:
        return None
    if not (left or right):
        return Advice(
            written,
            f"makes {'the one row' if after == 1 else f'all {after:,} rows'} agree"
            + (", in the shared columns." if "schema" in counts else "."),
        )
    gain = counted(after - before, "more row")
    return Advice(written, f"makes {gain} agree, and leaves {left:,} on the left and {right:,} on the right.")


def _is_given(asked: Comparison, wanted: Flag) -> bool:
    name, value = wanted
    if name == "duplicates":
        return asked.duplicates == value
    return any(text.split("=")[0].lower() == value.split("=")[0].lower() for text in getattr(asked, name))


def _for_fields(scratch: Scratch) -> Iterator[Flag]:
    """From the patterns of the pairs that differ."""
    left, right = (f"try_cast({side}_value as decimal(38, 12))" for side in SIDES)
    places = ", ".join(rf"length(regexp_extract({side}_value, '[.,](\d*)$', 1))" for side in SIDES)
    causes = scratch.rows(
        f"select field, pattern, bool_or(delta is null), max(abs({left} - {right})), max(greatest({places})) "
        "from field_diffs where pattern in ('whitespace', 'case', 'number_format', 'rounding') "
        "group by all order by all"
    )
    for field, pattern, is_text, gap, _ in causes:
        if pattern in ("whitespace", "case"):
            yield "trim" if pattern == "whitespace" else "ignore_case", field
            continue
        if is_text:
            yield "type", f"{field}=decimal(38,{max(2, *(row[-1] for row in causes if row[0] == field))})"
        if pattern == "rounding" and gap:
            yield "tolerance", f"{field}={gap.normalize():f}"


def _for_pairing(scratch: Scratch, plan: Plan, found: dict[str, dict[str, int]]) -> Iterator[Flag]:
    """Rows that were never paired have no patterns. A text column is to blame if fewer of its values are one side's
    alone once spaces, or letter case, do not count."""
    options = plan.compare_options()
    key = options.get("key")
    unpaired = " union all by name ".join(f"select '{side}' as _side, * from {side}_only" for side in SIDES)
    unpaired += " union all by name select * from set_aside where _outcome = 'duplicate_key'"
    types = scratch.types_of(unpaired)
    names = key if key and "duplicate_key" not in found["left"] | found["right"] else plan.columns["left"]
    names = [name for name in names if types.get(name) == "VARCHAR" and name not in options.get("ignore", ())]
    if not names or not scratch.rows(f"select 1 from ({unpaired}) limit 1"):
        return
    texts = f"select _side, {', '.join(map(quoted, names))} from ({unpaired})"
    cells = f"(unpivot ({texts}) on * exclude (_side) into name _column value _cell)"
    alone = [
        dict(
            scratch.rows(
                f"select _column, count(*) from (select _column from {cells} group by _column, {value} "
                "having count(distinct _side) = 1) group by all"
            )
        )
        for value in ("_cell", "trim(_cell)", "lower(trim(_cell))")
    ]
    for name in names:
        plain, trimmed, folded = (each.get(name, 0) for each in alone)
        yield from [("trim", name)] * (trimmed < plain) + [("ignore_case", name)] * (folded < trimmed)
