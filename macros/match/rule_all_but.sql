{# A rule with `all_but`: a group matches a line when one or two of its rows are left out, or none. Each way to do that
   is a unit, held by a copy of the first row that it leaves out. `_other` is the place of the second, or of the same
   row again; place 0 leaves out nothing. A group matches only if one way alone fits any line.

   The more ways there are, the likelier it is that one fits by chance. So two rows are left out only of up to 30,
   and one only of up to 300. #}
{% macro _all_but(spec, rule, open, step) %}
    {%- set group = 'partition by ' ~ tieout._group_of(spec, rule) -%}
    {%- set has_pairs = '_size <= 30' if rule.all_but == 2 else 'false' -%}
    {%- set day, pair = rule.within.day if rule.within else '0', tieout._over_partners() -%}
{{ step }}_groups as (
    select
        *,
        {{ tieout._is_seen(rule) }} as _is_seen,
        (_side = '{{ rule.group }}' and {{ tieout._is_seen(rule) }}) as _is_member,
        min(_n) over ({{ group }}) as _group,
        count(*) over ({{ group }}) as _size,
        sum(_amount) over ({{ group }}) as _total,
        max({{ day }}) over ({{ group }}) as _group_day,
        row_number() over ({{ group }} order by _n) as _place
    from {{ open }}
),

{{ step }}_ways as (
    select *, case when _copy = 1 then 0 when {{ has_pairs }} then _copy - 1 else _place end as _other
    from ({{ tieout._copied(step ~ '_groups', 'case when not _is_member or _size < 3 or _size > 300 then 1 when '
        ~ has_pairs ~ ' then _size + 1 else 2 end', '_copy') }}) as copies
),

{{ step }}_units as (
    select
        *,
        _n * 32 + _copy as _unit,
        case when _is_member then _group_day else {{ day }} end as _last,
        case
            when not _is_member then _is_seen
            when _other = 0 then _place = 1 and _size >= 2
            else _other = _place or (_other > _place and _size >= 4)
        end as _is_eligible,
        case
            when not _is_member then _amount
            when _other = 0 then _total
            when _other = _place then _total - _amount
            else _total - _amount - max(case when _place = _other then _amount end) over (partition by _group, _other)
        end as _sum
    from {{ step }}_ways
),

{{ tieout._neighbours(rule, step, spec.block + rule.on) }},

{{ step }}_counted as (
    select *, case when _is_member then count(_lowest) over (partition by _group) else 1 end as _fits
    from {{ step }}_neighbours
),

{{ step }}_paired as (
    select
        *,
        case
            when _lowest = _highest and count(*) {{ pair }} = 2 and max(_fits) {{ pair }} = 1
                then max(case when not _is_member then _n end) {{ pair }}
        end as _line
    from {{ step }}_counted
),

{{ step }}_chosen as (
    select
        *,
        case
            when not _is_member then _line
            when
                _place <> max(case when _line is null then null when _other = 0 then 0 else _place end) over (
                    partition by _group
                )
                and _place <> max(case when _line is not null then _other end) over (partition by _group)
                then max(_line) over (partition by _group)
        end as _fit
    from {{ step }}_paired
),

{{ step }} as (
    select
        *,
        case when {{ tieout._nothing_against(rule, 'over (partition by coalesce(_fit, _n))') }} then _fit end as _match
    from {{ step }}_chosen
    where _copy = 1
)
{%- endmacro %}
