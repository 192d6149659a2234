"""The summary that `tieout diff` prints."""

from collections.abc import Iterator
from typing import Any

from tieout.base.sql import quoted
from tieout.base.terminal import counted, shortened, table_lines, value, visible
from tieout.comparison.comparing import Compared
from tieout.comparison.plan import Plan
from tieout.infer.options import SIDES
from tieout.report import terms
from tieout.report.about import options_in_words
from tieout.report.check import Check, schema_findings
from tieout.warehouse.scratch import Scratch

_OUTCOMES = (
    "matched",
    "different",
    "failed_check",
    "left_only",
    "right_only",
    "duplicate_key",
    "held",
    "null_key",
    "rejected",
    "dropped",
)
_VERDICTS = {
    "balanced": "The sides agree.",
    "differed": "The sides differ.",
    "refused": "Both sides are empty, so nothing was checked. If that is right, pass --allow-empty.",
    "unchecked": "Not all was compared.",
}
_MOST_LINES = 10
_MOST_EXAMPLES = 3


def explanation(scratch: Scratch, plan: Plan, compared: Compared) -> str:
    text = "\n".join(_lines(scratch, plan, compared.found, compared.check))
    return "\n".join(map(visible, text.split("\n")))


def _lines(scratch: Scratch, plan: Plan, found: dict[str, Any], check: Check) -> Iterator[str]:
    columns, options = plan.columns, plan.compare_options()
    yield from table_lines([name, side.label, _about(plan, name, columns[name])] for name, side in plan.sides.items())
    for label, said in options_in_words(scratch.macros.data("_compared_spec", scratch.nodes["model.compared"])).items():
        if label != "Compared":
            yield f"{label.lower()}: {said}"
    if options.get("ignore"):
        yield f"not compared: {', '.join(options['ignore'])}"
    yield from _outcomes(scratch, options.get("totals", []))
    yield from _differences(scratch, options.get("key", []))
    yield from _examples(scratch, options.get("key", []), columns)
    yield ""
    yield from _terms(found)
    for finding in schema_findings(check.schema):
        yield f"schema: {finding}"
    yield from check.notes[bool(options.get("ignore")) :]
    if check.advice:
        yield " ".join(check.advice)
    verdict = " ".join([_VERDICTS[check.verdict], *(f"{message}." for message in check.messages)])
    yield " Warning: ".join([verdict, *plan.warnings])


def _terms(found: dict[str, Any]) -> Iterator[str]:
    """Those that do not explain themselves."""
    used = [*found["left"], *found["right"], *found["patterns"]]
    plain = ("matched", "different", "left_only", "right_only", "other")
    meanings = {term: (terms.OUTCOMES | terms.PATTERNS)[term] for term in used if term not in plain}
    if meanings:
        yield "\n".join(f"{term}: {meaning}" for term, meaning in meanings.items()) + "\n"


def _about(plan: Plan, name: str, columns: dict[str, Any]) -> str:
    export = plan.sides[name].export
    manifests = [part.landed.manifest for part in export.parts]
    notes = [
        counted(sum(manifest.rows for manifest in manifests), "row")
        + (f" in {len(manifests)} files" if len(manifests) > 1 else "")
    ]
    if titles := export.lines["title"]:
        notes.append(f"{counted(titles, 'title row')} passed over")
    if any(options.get("decimal_mark") == "," for options in columns.values()):
        notes.append("decimal comma")
    notes += sorted({f"dates as {options['format']}" for options in columns.values() if "format" in options})
    return ", ".join(notes + (["control passed"] if export.control == "passed" else []))


def _outcomes(scratch: Scratch, totals: list[str]) -> Iterator[str]:
    names = [name for name, *_ in scratch.rows("describe summary")]
    counts = names.index("row_count")
    by = names[names.index("reason") + 1 : counts] + names[counts + 1 + len(totals) :]
    measures = {"": "row_count", **{f" {name}": quoted(f"total_{name}") for name in totals}}
    sums = [f"sum({measure}) filter (where side = '{side}')" for measure in measures.values() for side in SIDES]
    groups = "".join(f", coalesce(cast({quoted(name)} as varchar), 'NULL')" for name in by)
    asides = "when 'within_tolerance' then ' within tolerance' when 'unlike_currencies' then ' (unlike currencies)'"
    label = f"outcome || case reason {asides} else '' end"
    rows = scratch.rows(f"select {label}{groups}, {', '.join(sums)} from summary group by all order by all")
    if rows:
        rows.sort(key=lambda row: _OUTCOMES.index(row[0].split()[0]))
        header = ["outcome", *by, *(f"{side}{name}" for name in measures for side in SIDES)]
        yield ""
        yield from table_lines(
            [header, *(["" if cell is None else cell for cell in row] for row in rows)], range(1 + len(by), len(header))
        )


def _key_text(key: list[str]) -> str:
    return "concat_ws(', ', " + ", ".join(f"coalesce(cast({quoted(name)} as varchar), 'NULL')" for name in key) + ")"


def _differences(scratch: Scratch, key: list[str]) -> Iterator[str]:
    if not key:
        return
    example = f"min([{_key_text(key)}, left_value, right_value])"
    rows = scratch.rows(
        f"select field, pattern, count(*), {example} from field_diffs group by all order by 3 desc, 1, 2"
    )
    if rows:
        lines = [
            [field, pattern, count, f"{shortened(at)}: {value(left)} -> {value(right)}"]
            for field, pattern, count, (at, left, right) in rows
        ]
        yield ""
        yield from table_lines([["field", "pattern", "rows", "example"], *lines[:_MOST_LINES]], [2])
        if len(lines) > _MOST_LINES:
            yield f"and {len(lines) - _MOST_LINES:,} more; --out DIR writes them all"


def _examples(scratch: Scratch, key: list[str], columns: dict[str, dict[str, Any]]) -> Iterator[str]:
    lines = []
    for side in SIDES:
        rows = scratch.rows(
            f"select {_key_text(key or list(columns[side]))}, count(*) over "
            f"() from {side}_only order by 1 limit {_MOST_EXAMPLES}"
        )
        if rows:
            more = f"; and {rows[0][1] - len(rows):,} more" if rows[0][1] > len(rows) else ""
            lines.append(f"{side}_only: " + "; ".join(shortened(text) for text, _ in rows) + more)
    has_rows = bool(scratch.rows("select 1 from (describe set_aside) where column_name = '_row'"))
    place = "coalesce(_file || ', row ' || _row, _side)" if has_rows else "_side"
    rejected = (
        f"select {place}, _detail from set_aside where _outcome = 'rejected' "
        f"order by _side{', _file, _row' if has_rows else ''}"
    )
    lines += [
        f"rejected: {where}: {shortened(detail, 200)}"
        for where, detail in scratch.rows(f"{rejected} limit {_MOST_EXAMPLES}")
    ]
    unlike = (
        f"select _side, {_key_text(key or list(columns['left']))}, "
        "_detail from set_aside where _reason = 'unlike_currencies'"
    )
    lines += [
        f"unlike currencies: {shortened(at)}, on the {side}: {shortened(detail, 200)}"
        for side, at, detail in scratch.rows(f"{unlike} order by 2, 1 limit {2 * _MOST_EXAMPLES}")
    ]
    if lines:
        yield ""
        yield "\n".join(lines)
