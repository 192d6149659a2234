"""How a month that is matched again differs from the one that was signed."""

from tieout.base.sql import literal
from tieout.close.folder import Folder
from tieout.warehouse.connection import Relation
from tieout.warehouse.scratch import Scratch

_MOST_CHANGES = 20
_CONTENT = "side, date, amount, _text, _more_text, _reference"
# A row that has only a number is known by its content, and by which of its copies it is.
_KEYED = """
    create table {name} as
    select
        side as side_,
        id,
        case
            when side in ({numbered}) and status <> 'balance'
                then json_array({content}, row_number() over (partition by {content} order by status))::varchar
            else id
        end as known_by,
        * exclude (side, id)
    from {closing}
    where status = 'balance' or amount <> 0
"""
_CHANGES = """
    select side_, id, concat(field, ' was ', left_value, ' and is ', right_value)
    from {fields} join {now} using (side_, known_by)
    union all
    select side_, id, concat_ws(' ', 'is gone:', date, _text, amount) from {gone}
    union all
    select side_, id, concat_ws(' ', 'is new:', date, _text, amount) from {new}
    order by all
"""


def changes_since_signing(scratch: Scratch, folder: Folder) -> list[str]:
    """In words, for the month that has just been built."""
    numbered = scratch.macros.data("_spec_and_key", scratch.nodes["model.matched"])["spec"]["numbered"]
    sides = ", ".join(map(literal, ["", *numbered]))
    for name, closing in (("then", folder.load(scratch, "closing", "signed")), ("now", Relation("closing"))):
        scratch.rows(_KEYED.format(name=Relation(name), numbered=sides, content=_CONTENT, closing=closing))
    months, key = map(scratch.source, ("then", "now")), ["side_", "known_by"]
    compared = scratch.build("since_signing", "compare", *months, key=key, ignore=["id"], shared_columns=True)
    fields, gone, new = (scratch.build(name, name, compared) for name in ("field_diffs", "left_only", "right_only"))
    rows = scratch.rows(_CHANGES.format(fields=fields, gone=gone, new=new, now=Relation("now")))
    changes = [f"{side} {row}: {change}" for side, row, change in rows]
    return changes[:_MOST_CHANGES] + [f"and {len(changes) - _MOST_CHANGES:,} more"] * (len(changes) > _MOST_CHANGES)
