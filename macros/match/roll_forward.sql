{% macro roll_forward(matched=none, since=none) %}
    {%- set record = tieout._match_result('roll_forward', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('roll_forward', kwargs, ['since']) -%}
    {%- set carried = record.carried if since is none -%}
    {%- set start = tieout._typed_literal(tieout._first_day(record) if since is none
        else tieout._moment('since', since)[:10], 'date') -%}
    {%- set groups = ['_side', '_currency'] + record.by_aliases -%}
    {%- set items = [] -%}
    {%- for name, weight in [
        ('opening', '_opening'), ('new', "case when _outcome is null then -1 else 1 - _opening end"),
        ('cleared', "case when _outcome = 'matched' then 1 else 0 end"),
        ('closing', "case when _outcome = 'open' then 1 else 0 end"),
    ] -%}
        {%- do items.append(tieout._cast('sum(' ~ weight ~ ')', 'bigint') ~ ' as ' ~ name ~ '_rows') -%}
        {%- do items.append(tieout._cast('coalesce(sum(case ' ~ weight
            ~ ' when 1 then _amount when -1 then -_amount end), 0)', record.total_type) ~ ' as ' ~ name ~ '_amount') -%}
    {%- endfor -%}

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
    {%- if carried %}
        {%- set closing = tieout._recorded_relation(carried, matched) %}
    {#- It opens with what the last month left open. All else is new, whatever its date. #}
    select _side, _currency, _amount, _outcome, 0 as _opening from dated
    union all
    select
        side,
        {{ tieout._carried_text('currency', tieout._columns_of(closing)) if record.currency else 'null' }},
        {{ tieout._cast('amount', record.amount_type) }},
        null,
        1
    from {{ closing }}
    where {{ tieout._is_brought_forward() }} and status <> 'difference'
    {%- else %}
    select
        {{ tieout._list(groups + ['_amount', '_outcome']) }},
        case when _known_on < {{ start }} then 1 else 0 end as _opening
    from dated
    where not {{ tieout._is_true('_cleared_on < ' ~ start) }}
    {%- endif %}
)

select
    {{ tieout._list(['_side as side'] + record.by_items + ['_currency as currency', start ~ ' as since'] + items, 1) }}
from moves
group by {{ groups | join(', ') }}
{%- endmacro %}
