{% macro roll_forward(matched=none, since=none) %}
    {%- do tieout._configure('roll_forward') -%}
    {%- set unknown = kwargs -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- do tieout._options('roll_forward', unknown) -%}
    {%- set start = tieout._typed_literal(
        tieout._first_day(record) if since is none else tieout._moment('since', since)[:10], 'date') -%}
with dated as (
    select
        *,
        case
            when _outcome = 'matched'
                then max({{ tieout._later('_known_on', '_decided_on') }}) over (partition by _match)
        end as _cleared_on
    from {{ matched }}
    where _outcome in ('matched', 'open')
),

moves as (
    {%- if record.carried and since is none %}
    {#- It opens with what the last month left open. All else is new, whatever its date. #}
    select _side, _currency, _amount, _outcome, 0 as _opening from dated
    union all
    select side, currency, amount, null, 1
    from ({{ tieout._brought_forward(record, matched) }} and status <> 'difference') as carried
    {%- else %}
    select
        *,
        case when _known_on < {{ start }} then 1 else 0 end as _opening
    from dated
    where not coalesce(_cleared_on < {{ start }}, false)
    {%- endif %}
)

select
    {{ tieout._list(['_side as side'] + record.by_items, 1) }},
    _currency as currency,
    {{ start }} as since
    {%- for name, weight in [
        ('opening', '_opening'), ('new', 'case when _outcome is null then -1 else 1 - _opening end'),
        ('cleared', "case when _outcome = 'matched' then 1 else 0 end"),
        ('closing', "case when _outcome = 'open' then 1 else 0 end"),
    ] %},
    cast(sum({{ weight }}) as bigint) as {{ name }}_rows,
    {{ tieout._cast('coalesce(sum(case ' ~ weight ~ ' when 1 then _amount when -1 then -_amount end), 0)',
        record.total_type) }} as {{ name }}_amount
    {%- endfor %}
from moves
group by {{ (['_side', '_currency'] + record.by_aliases) | join(', ') }}
    {%- endcall -%}
{% endmacro %}
