{% macro statement_lines(sales=none, payouts=none, receipts=none, booked_fees=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do config(materialized='table', meta={'tieout': {'kind': 'statement_lines'}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('statement_lines', kwargs, ['sales', 'payouts', 'receipts', 'booked_fees']) -%}
    {%- set legs = tieout._legs({'sales': sales, 'payouts': payouts, 'receipts': receipts}) -%}
    {%- if legs is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set sql -%}

with {{ tieout._sales_rows(legs.sales, booked_fees) }},

{{ tieout._cash_rows(legs) }},

contributions as (
    {{ (tieout._sales_lines(legs.sales) + tieout._cash_lines(legs)) | join('\n    union all\n    ') }}
)

select
    {{ 'account' if legs.sales.by else '(select ' ~ tieout._joined_in_order('a.account', ', ')
        ~ ' from accounts as a) as account' }},
    currency,
    line,
    input_name,
    id,
    {{ tieout._identifier('date') }},
    amount,
    _file,
    _row
from contributions
where amount <> 0 or line in ('ledger_balance', 'set_aside')
    {%- endset -%}
    {{- return(tieout._in_stages(sql)) -}}
{% endmacro %}


{% macro _legs(relations) %}
    {% set legs = {} %}
    {% for name, relation in relations.items() if relation is not none or name != 'receipts' %}
        {% do tieout._check_relation(name, relation) %}
        {% set record = tieout._match_record(relation) %}
        {% if record is none %}
            {{ return(none) }}
        {% endif %}
        {% do legs.update({name: dict(record, relation=relation, left_relation=tieout._recorded_relation(record.left,
            relation), right_relation=tieout._recorded_relation(record.right, relation))}) %}
        {% do tieout._expect(record.as_of == legs.sales.as_of, 'the batch of ' ~ relation.identifier, record.as_of,
            'that of the sales, ' ~ legs.sales.as_of ~ ', so build them together') %}
    {% endfor %}
    {% do tieout._has_entries('the right side of sales', legs.sales.right_relation) %}
    {% do tieout._check_settlement_currency(legs.sales) %}
    {% do tieout._expect(legs.sales.by | length <= 1, 'the by of sales', legs.sales.by | map(attribute='name') | list,
        'the account alone') %}
    {% if 'receipts' in legs and (legs.receipts.left.id != legs.sales.left.id
        or legs.receipts.right.id != legs.payouts.right.id or legs.receipts.negate != 'left') %}
        {% do tieout._fail('receipts must match ' ~ legs.sales.left.name ~ " (with negate='left') to "
            ~ legs.payouts.right.name ~ '.') %}
    {% endif %}
    {{ return(legs) }}
{% endmacro %}


{# Fees and nets are in the currency of the payout, so the sales must be added up in it too. #}
{% macro _check_settlement_currency(sales) %}
    {% for matched_in,
        paid_in in run_query('select m._base_currency, e.currency from ' ~ sales.relation ~ ' as m inner join '
        ~ '(select ' ~ tieout._input_id(sales, 'right') ~ ' as _entry_id, upper(currency) as currency from '
        ~ sales.right_relation ~ ' where _outcome is null) as e on ' ~ tieout._id_text('m._id', sales.id_type)
        ~ " = e._entry_id where m._side = 'right'" ~ " and m._outcome <> 'duplicate_key' and " ~ tieout._is_known('m')
        ~ ' and m._base_currency <> e.currency order by 1, 2 limit 1').rows %}
        {% do tieout._fail(sales.relation.identifier ~ ' counts a record in '
            ~ matched_in ~ ' whose fee and net are in ' ~ paid_in
            ~ ". Give that match base_amount and base_currency, with 'gross' and 'currency' on the right.") %}
    {% endfor %}
{% endmacro %}


{% macro _id_text(value, type) %}
    {{ return(tieout._exact(tieout._as_text(value, type), tieout._type('text'))) }}
{% endmacro %}


{# A leg's id, from the row of one of its inputs. #}
{% macro _input_id(leg, side) %}
    {{ return(tieout._id_text(tieout._shared_value(leg.id[side], leg.id_type), leg.id_type)) }}
{% endmacro %}


{% macro _is_known(alias) %}
    {{ return(alias ~ "._outcome <> 'dropped' and (" ~ alias ~ "._reason is distinct from 'after_as_of')") }}
{% endmacro %}


{# One kind of contribution: the `rows` that meet a condition, each adding an amount to a line. #}
{% macro _contribution(line, rows, condition, amount, input_name, account='_account', id='_id_text') %}
    {{ return('select\n        ' ~ tieout._list(tieout._named(
        [account, '_base_currency', line, tieout._literal(input_name), id, '_date',
            tieout._cast(amount, tieout._decimal(34, 10)), '_file', '_row'],
        ['account', 'currency', 'line', 'input_name', 'id', tieout._identifier('date'), 'amount', '_file', '_row']
    )) ~ '\n    from ' ~ rows ~ '\n    where ' ~ condition) }}
{% endmacro %}
