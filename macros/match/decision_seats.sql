{# Gives each line its `_seat` among identical rows: the one that still has its number, or else the first that is free.
   With none free, lines that named one row still share it. #}
{% macro _seated_decisions() %}
    {%- set needs_a_row = "(_flaw is null and _action <> 'not_a_match')" -%}
    {%- set order = 'not _is_claim, _decided_on, _named_id, _decision' -%}
seeking_rows as (
    select
        *,
        {{ needs_a_row }} as _needs_a_row,
        (
            {{ needs_a_row }} and _may_move and not (_is_in_place and row_number() over (
                partition by _n, _is_in_place, {{ needs_a_row }} order by _may_move, {{ order }}
            ) = 1)
        ) as _is_adrift
    from weighed_decisions
    where _mention = 1
){{ tieout._heavy('seeking_rows') }},

free_copies as (
    select
        i._n as _free,
        i._side,
        i._content,
        row_number() over (partition by i._side, i._content order by i._n) as _turn
    from known_rows as i
    left join seeking_rows as d on i._n = d._n and d._needs_a_row and not d._is_adrift
    where i._may_move and d._n is null
),

seated_decisions as (
    select
        d.*,
        coalesce(
            f._free,
            case when not (d._is_adrift and d._is_claim) or d._is_in_place then d._n end,
            max(f._free) over (partition by d._side, d._named_id, d._content)
        ) as _seat
    from (
        select
            *,
            row_number() over (partition by _side, _content, _is_adrift order by {{ order }}) as _turn
        from seeking_rows
    ) as d
    left join free_copies as f on d._is_adrift and d._side = f._side and d._content = f._content and d._turn = f._turn
)
{%- endmacro %}
