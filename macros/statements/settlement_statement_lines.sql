{% macro statement_lines(sales=none, payouts=none, receipts=none, booked_fees=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do tieout._configure('statement_lines') -%}
    {%- set given = dict(kwargs, sales=sales, payouts=payouts, receipts=receipts, booked_fees=booked_fees) -%}
    {%- call(legs) tieout._when_built(tieout._legs, given) -%}
    {%- set sql -%}

with {{ tieout._sales_rows(legs.sales, booked_fees) }},

{{ tieout._cash_rows(legs) }},

contributions as (
    {%- for contribution in tieout._sales_lines(legs.sales) + tieout._cash_lines(legs) %}
    {{ tieout._contribution(*contribution) }}{{ '\n    union all' if not loop.last }}
    {%- endfor %}
)

select
    {{ 'account' if legs.sales.by else '(select ' ~ tieout._joined_in_order('a.account', ', ')
        ~ ' from (select distinct account from processor_rows) as a) as account' }},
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
    {{- tieout._in_stages(sql) -}}
    {%- endcall -%}
{% endmacro %}


{# The `rows` that meet a condition, each adding an amount to a line. #}
{% macro _contribution(line, rows, condition, amount, input, id='_id_text', account='_account') -%}
    select
        {{ account }}{{ ' as account' if account != 'account' }},
        _base_currency as currency,
        {{ line }} as line,
        {{ tieout._literal(input.name) }} as input_name,
        {{ id }} as id,
        _date as {{ tieout._identifier('date') }},
        {{ tieout._cast(amount, 'decimal(34,10)') }} as amount,
        _file,
        _row
    from {{ rows }}
    where {{ condition }}
{%- endmacro %}


{# Each match's record, with a query for its known `rows`, and each input's relation and id. Every id is text. None if a
   match is not built. #}
{% macro _legs(given) %}
    {% set options, legs = tieout._options('statement_lines', given), {} %}
    {% do tieout._option('statement_lines', {'booked_fees': options.booked_fees}, {'form': 'conditions'})
        if options.booked_fees is not none %}
    {% for name in ('sales', 'payouts', 'receipts') if options[name] is not none %}
        {% set relation = options[name] %}
        {% set record = tieout._match_record(relation) %}
        {% if record is none %}
            {{ return(none) }}
        {% endif %}
        {% set rows %}
        select
            *,
            {{ tieout._id_text('_id', record.id_type) }} as _id_text
        from {{ relation }}
        where _outcome <> 'dropped' and (_reason is distinct from 'after_as_of')
        {% endset %}
        {% set leg = dict(record, relation=relation, rows=rows) %}
        {% for side in ('left', 'right') %}
            {% do leg.update({side ~ '_relation': tieout._recorded_relation(leg[side], relation),
                side ~ '_id': tieout._id_text(tieout._shared_value(leg.id[side], leg.id_type), leg.id_type)}) %}
        {% endfor %}
        {% do legs.update({name: leg}) %}
        {% do tieout._expect(leg.as_of == legs.sales.as_of, 'the batch of ' ~ relation.identifier, leg.as_of,
            'that of the sales, ' ~ legs.sales.as_of ~ ', so build them together') %}
    {% endfor %}
    {% set sales, payouts, receipts = legs.sales, legs.payouts, legs.get('receipts') %}
    {% do tieout._columns_of_entries('the right side of sales', sales.right_relation) %}
    {% do tieout._check_settlement_currency(sales) %}
    {% do tieout._expect(not sales.by[1:], 'the by of sales', tieout._names_of(sales.by), 'the account alone') %}
    {% if receipts and (receipts.left.id, receipts.right.id, receipts.negate)
        != (sales.left.id, payouts.right.id, 'left') %}
        {% do tieout._fail('receipts must match ' ~ sales.left.name ~ " (with negate='left') to " ~ payouts.right.name
            ~ '.') %}
    {% endif %}
    {% for name in ('account', 'batch') %}
        {% do tieout._expect(name in payouts.left.columns | map('first') | map('lower'), 'the left side of payouts',
            payouts.left.name, 'a model made by tieout.payouts') %}
    {% endfor %}
    {{ return(legs) }}
{% endmacro %}


{# Fees and nets are in the currency of the payout, so the sales must be added up in it too. #}
{% macro _check_settlement_currency(sales) %}
    {% set query %}
        with {{ tieout._processor_rows(sales) }}
        select _base_currency, upper(currency) from processor_rows
        where _base_currency <> upper(currency)
        order by 1, 2
        limit 1
    {% endset %}
    {% for matched_in, paid_in in run_query(query).rows %}
        {% do tieout._fail(sales.relation.identifier ~ ' counts a record in ' ~ matched_in
            ~ ' whose fee and net are in ' ~ paid_in
            ~ ". Give that match base_amount and base_currency, with 'gross' and 'currency' on the right.") %}
    {% endfor %}
{% endmacro %}


{% macro _id_text(value, type) %}{{ return(tieout._exact_text(tieout._as_text(value, type))) }}{% endmacro %}


{% macro _is_set_aside() %}_outcome in ('rejected', 'null_key', 'duplicate_key'){% endmacro %}
