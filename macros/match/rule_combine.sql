{# A rule with `combine`: a few open items of that side that add up to one line of the other. Ranked by day, a line's
   candidates are a run of ranks. If there are at most 16, each has a `place`, and every way to fill the rule's `slots`
   from those places is tried. #}
{% macro _searched(spec, rule, open, step) %}
    {%- set block, most = (spec.block + rule.on) | join(', '), 16 -%}
    {%- set day, days = (rule.within.day, rule.within.days) if rule.within else ('0 * _n', 0) -%}
    {%- set is_item = "_side = '" ~ rule.combine ~ "'" -%}
    {%- set by_day = 'partition by ' ~ block ~ ' order by ' ~ day -%}
    {%- set nearby = 'over ({0} range between {1} preceding and {1} following)'.format(by_day, days) -%}
    {%- set places, slots = tieout._numbered_names('', range(most)), tieout._numbered_names('', range(rule.up_to)) -%}
    {%- set item_at = tieout._each('when @ then c._item_@', places) | join(' ') -%}
    {%- set amount_at = tieout._each('when @ then c._amount_@', places) | join(' ') -%}
{{ step }}_ranked as (
    select
        *,
        min(_n) over (partition by {{ block }}) as _block,
        count(case when {{ is_item }} then 1 end) over ({{ by_day }}, _n) as _rank,
        count(case when {{ is_item }} then 1 end) over (
            {{ by_day }} range between unbounded preceding and {{ days }} following
        ) as _last_rank,
        count(case when {{ is_item }} then 1 end) {{ nearby }} as _count
    from {{ open }}
    where {{ tieout._is_seen(rule) }}
),

{# A line that is not searched may want any item in its window, so no other line may take those. -#}
{{ step }}_items as (
    select
        *,
        max(case when not {{ is_item }} then _count else 0 end) {{ nearby }} as _crowd
    from {{ step }}_ranked
),

{{ step }}_wanting as (
    select
        _n,
        _amount,
        _block,
        _count,
        _last_rank
    from {{ step }}_ranked
    where not {{ is_item }} and _count > 0
),

{{ step }}_choices as (
    select
        l._n,
        l._amount,
        l._count,
        max(i._crowd) as _crowd
        {%- for place in places %},
        max(case when l._place = {{ place }} then i._amount end) as _amount_{{ place }},
        max(case when l._place = {{ place }} then i._n end) as _item_{{ place }}
        {%- endfor %}
    from (
        {{ tieout._copied(step ~ '_wanting', 'case when _count <= ' ~ most ~ ' then _count else 1 end', '_place') }}
    ) as l
    inner join {{ step }}_items as i
        on l._block = i._block and l._last_rank - l._place + 1 = i._rank and i.{{ is_item }}
    group by l._n, l._amount, l._count
),

{{ step }}_places as (
    {{ tieout._copied('(select 1 as _one)', most + 1, '_place') }}
),

{# Places in falling order, so that each subset comes once. Place 0 is an empty slot. -#}
{{ step }}_subsets as (
    select
        {{ tieout._list(tieout._each('p@._place - 1 as _slot_@', slots)) }}
    from {{ step }}_places as p1
    {%- for slot in slots[1:] %}
    inner join {{ step }}_places as p{{ slot }}
        on p{{ loop.index }}._place > p{{ slot }}._place or p{{ slot }}._place = 1
    {%- endfor %}
    where p1._place > 1
),

{# Each way that adds up, then with a seat for the line and one for each member. -#}
{{ step }}_ways as (
    select
        c._n as _line,
        {%- for slot in slots %}
        case s._slot_{{ slot }} {{ item_at }} end as _member_{{ slot }},
        {%- endfor %}
        (c._crowd > {{ most }}) as _is_crowded
    from {{ step }}_choices as c
    inner join {{ step }}_subsets as s on s._slot_1 <= case when c._crowd <= {{ most }} then c._count else 1 end
    where c._crowd > {{ most }} or abs({{ tieout._each('coalesce(case s._slot_@ ' ~ amount_at ~ ' end, 0)', slots)
        | join(' + ') }} - c._amount) <= {{ rule.tolerance or 0 }}
),

{{ step }}_members as (
    select
        _line,
        _is_crowded,
        case _seat - 1 {{ tieout._each('when @ then _member_@', slots) | join(' ') }} else _line end as _n
    from (
        {{ tieout._copied(step ~ '_ways', 'case when _is_crowded then 1 else ' ~ (rule.up_to + 1) ~ ' end', '_seat') }}
    ) as seats
),

{{ step }}_uses as (
    select
        *,
        count(*) over (partition by _n) as _uses
    from {{ step }}_members
    where _n is not null
),

{{ step }}_contests as (
    select
        *,
        max(_uses) over (partition by _line) as _most_uses
    from {{ step }}_uses
),

{{ step }}_verdicts as (
    select
        _n,
        min(case when _most_uses = 1 and not _is_crowded then _line end) as _match,
        min(case when _most_uses > 1 then _line end) as _candidates,
        count(case when _is_crowded then 1 end) > 0 as _is_crowded
    from {{ step }}_contests
    group by _n
),

{{ step }} as (
    select
        o.*,
        case
            when {{ tieout._nothing_against(rule, 'over (partition by coalesce(v._match, o._n))') }} then v._match
        end as _match,
        v._candidates,
        v._is_crowded
    from {{ open }} as o
    left join {{ step }}_verdicts as v on o._n = v._n
)
{%- endmacro %}
