{# What no rule could prove. A unit is an open left row, or a day's open rows that might go to the bank as one. Each
   open right row meets the few units that are nearest to it in amount and date under each kind of `_clue`, so no crowd
   is ever listed in pairs. #}
{% macro suggestions(matched=none) %}
    {%- do tieout._configure('suggestions') -%}
    {%- do tieout._configure_stages() -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- set sql -%}
with {{ tieout._suggested(record, matched) }}

select
    s._line_id || '#' || {{ tieout._to_text('s._rank') }} as suggestion_id,
    {{ tieout._cast('s._rank', 'integer') }} as {{ tieout._identifier('rank') }},
    s._why as why,
    o._side as side,
    {{ tieout._list([tieout._as_text('o._id', record.id_type) ~ ' as id'] + record.by_items, 1) }},
    o._currency as currency,
    o._amount as amount,
    o._date as {{ tieout._identifier('date') }},
    {{ tieout._cast('s._difference', record.total_type) }} as difference,
    {{ tieout._list(['o._fingerprint as fingerprint'] + record.show_items, 1) }}
from suggested as s
inner join open_rows as o on s._n = o._n
    {%- endset -%}
{{ tieout._in_stages(sql) }}
    {%- endcall -%}
{% endmacro %}


{# Ends in the CTE `suggested`, with each row `_n` of each suggestion. #}
{% macro _suggested(record, matched) %}
    {%- set id = tieout._as_text('o._id', record.id_type) -%}
{{ tieout._open_units(record, matched) }},

{{ tieout._near_units() }},

{{ tieout._weighed_candidates(record.total_type) }},

{{ tieout._parts_of_days() }},

offers as (
    select *, {{ tieout._to_text('_line') }} || ' ' || {{ tieout._to_text('_unit') }} as _group
    from (
        select _line, _line_id, _unit, _difference, _why, _doubt from weighed
        where _why is not null
        union all
        select _line, _line_id, -_line as _unit, 0 as _difference, _why, _doubt from parts
    ) as every_kind
),
{%- if record.has_refusals %}

answered_offers as (
    select f.* from offers as f
    inner join open_rows as o on f._line = o._n
    where {{ tieout._member_name(record, 'o', id, 'o._fingerprint') }} in (select _refused from {{ matched }})
),

answered_rows as (
    select
        s._group,
        {{ tieout._member_name(record, 'o', id, 'o._fingerprint', 's._group') }} as _refused
    from ({{ tieout._rows_of_offers('answered_offers') }}) as s
    inner join open_rows as o on s._n = o._n
),

refused_offers as (
    {{ tieout._refused_groups('answered_rows', matched) }}
),
{%- endif %}

ranked as (
    select *, row_number() over (partition by _line order by _left_rank, _doubt, _unit) as _rank
    from (
        select *, row_number() over (partition by _unit order by _doubt, _line) as _left_rank from offers
        {%- if record.has_refusals %}
        where not exists (select 1 from refused_offers as r where r._group = offers._group)
        {%- endif %}
    ) as kept
),

suggested as (
    {{ tieout._rows_of_offers('(select * from ranked where _rank <= 3)') }}
)
{%- endmacro %}


{# Each of `offers` once for its bank line and once for each row of its unit. #}
{% macro _rows_of_offers(offers) -%}
    select f.*, u._n
    from ({{ tieout._copied(offers, 2, '_seat') }}) as f
    inner join (select _unit, _n from unit_rows union all select _unit, _n from part_rows) as u
        on case when f._seat = 1 then f._unit else f._line * 3 end = u._unit
{%- endmacro %}
