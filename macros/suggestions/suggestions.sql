{# What no rule could prove. A unit is an open left row, or a day's open rows that might go to the bank as one. Each
   open right row meets the few units that are nearest to it in amount and date under each kind of `_clue`, so no crowd
   is ever listed in pairs. #}
{% macro suggestions(matched=none) %}
    {%- do tieout._configure_stages() -%}
    {%- set record = tieout._match_result('suggestions', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._expect('rules' in record, matched.identifier, 'from an earlier tieout', 'built again') -%}
    {%- set id = tieout._as_text('o._id', record.id_type) -%}
    {%- set sql -%}

with {{ tieout._open_units(record, matched) }},

{{ tieout._near_units(record) }},

{{ tieout._weighed_candidates(record) }},

{{ tieout._parts_of_days() }},

ranked as (
    select
        *,
        row_number() over (partition by _line order by _left_rank, _doubt, _unit) as _rank
    from (
        select
            *,
            row_number() over (partition by _unit order by _doubt, _line) as _left_rank
        from (
            select _line, _line_id, _unit, _difference, _why, _doubt from weighed
            where _why is not null
            union all
            select _line, _line_id, _unit, 0 as _difference, _why, _doubt from parts
        ) as every_kind
    ) as kept
),

seats as (
    select
        _line,
        _rank,
        _why,
        _difference,
        _line_id,
        case when _seat = 1 then _unit else _line * 3 end as _unit
    from ({{ tieout._copied('(select * from ranked where _rank <= 3)', 2, '_seat') }}) as seated
)

select
    s._line_id || '#' || {{ tieout._cast('s._rank', 'text') }} as suggestion_id,
    {{ tieout._cast('s._rank', 'integer') }} as {{ tieout._identifier('rank') }},
    s._why as why,
    o._side as side,
    {{ tieout._list([id ~ ' as id'] + record.by_items, 1) }},
    o._currency as currency,
    o._amount as amount,
    o._date as {{ tieout._identifier('date') }},
    {{ tieout._cast('s._difference', record.total_type) }} as difference,
    {{ tieout._list(['o._fingerprint as fingerprint'] + record.show_items, 1) }}
from seats as s
inner join (select _unit, _n from unit_rows union all select _unit, _n from part_rows) as u on s._unit = u._unit
inner join open_rows as o on u._n = o._n
    {%- endset -%}
    {{- return(tieout._lightened(sql)) -}}
{% endmacro %}
