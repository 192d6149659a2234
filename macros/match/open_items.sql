{% macro open_items(matched=none) %}
    {%- do tieout._configure('open_items') -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- set open_amount -%}
        case
            when _reason not in ('settled_short', 'settled_over') or _outcome <> 'open' then _amount
            when _side = 'left' then _amount - _partner_amount
            else 0
        end
    {%- endset -%}
    {%- set age = tieout._days_between('_date', tieout._typed_literal(record.as_of, 'date')) -%}
with unmatched as (
    select
        *,
        {{ tieout._cast(age, 'integer') }} as _age,
        {{ tieout._cast(open_amount, record.amount_type) }} as _open_amount
    from {{ matched }}
    where _outcome not in ('matched', 'dropped', 'not_checked')
)

select
    _side as side,
    {{ tieout._list([record.id_item] + record.by_items, 1) }},
    case when _outcome = 'open' then _reason else _outcome end as status,
    _currency as currency,
    _amount as amount,
    _open_amount as open_amount,
    case when _open_amount > 0 then _open_amount end as debit,
    case when _open_amount < 0 then -_open_amount end as credit,
    _date as {{ tieout._identifier('date') }},
    _age as age_days,
    case
        when _age <= 30 then '0-30' when _age <= 60 then '31-60' when _age <= 90 then '61-90' when _age > 90 then '91+'
    end as age_bucket,
    _is_twin as likely_duplicate,
    _partner_id as partner_id,
    _doubt as {{ tieout._identifier('rule') }},
    _proposal as proposal,
    _unsearched as not_searched_by,
    case when _outcome <> 'open' then _reason end as reason,
    _decision_status as decision_status,
    _fingerprint as fingerprint,
    {{ tieout._list(['_file', '_row'] + record.show_items, 1) }}
from unmatched
    {%- endcall -%}
{% endmacro %}
