{# What the ledger and the processor's entries add to the statement. #}

{% macro _sales_rows(sales, booked_fees) -%}
{{ tieout._processor_rows(sales) }}{{ tieout._heavy('processor_rows') }},

booked_fees as (
    select distinct {{ tieout._to_text(sales.left_id) }} as _fee_id
    from {{ sales.left_relation }}
    where {{ tieout._bracketed(booked_fees) if booked_fees else 'false' }}
),

ledger_rows as (
    select
        s.*,
        (f._fee_id is not null) as _is_fee
    from sales_rows as s
    left join booked_fees as f on s._id_text = f._fee_id
    where s._side = 'left'
){{ tieout._heavy('ledger_rows') }},

{{ tieout._members(sales, 'sales_rows', 'sales_members') }}
{%- endmacro %}


{% macro _processor_rows(sales) -%}
sales_rows as (
    select
        *,
        {{ tieout._to_text('_by_1' if sales.by else 'null') }} as _account
    from ({{ sales.rows }}) as m
),

entries as (
    select
        {{ sales.right_id }} as _entry_id,
        account,
        batch,
        kind,
        record_type,
        currency,
        fee,
        net
    from {{ sales.right_relation }}
    where _outcome is null
),

processor_rows as (
    select
        s.*,
        e.*
    from sales_rows as s
    left join entries as e on s._id_text = e._entry_id and s._outcome <> 'duplicate_key'
    where s._side = 'right'
)
{%- endmacro %}


{# The arguments of each `_contribution`. #}
{% macro _sales_lines(sales) %}
    {% set ledger, processor = sales.left, sales.right %}
    {% set open, doubtful = "_outcome = 'open' and ", "_reason in ('ambiguous', 'settled_short', 'settled_over')" %}
    {% set unbooked = '(' ~ open ~ 'not ' ~ doubtful ~ " or _reason = 'out_of_scope') and " %}
    {% set by_kind = tieout._case([("kind = 'fee'", "'invoice_fees'"), ("kind = 'chargeback'", "'chargebacks'"),
        ("kind = 'conversion'", "'conversions'")], "'not_in_ledger'") %}
    {{ return([
        ("'ledger_balance'", 'ledger_rows', 'true', '_base_amount', ledger),
        ("'duplicate_postings'", 'ledger_rows', open ~ "_reason = 'likely_duplicate'", '-_base_amount', ledger),
        ('_reason', 'ledger_rows', open ~ "_reason <> 'likely_duplicate'", '_base_amount', ledger),
        ("'fees_booked'", 'ledger_rows', "_is_fee and _reason = 'out_of_scope'", '-_base_amount', ledger),
        ("'transaction_fees'", 'processor_rows', 'true', '-fee', processor),
        (by_kind, 'processor_rows', unbooked ~ "kind not in ('payout', 'transfer', 'reserve')", '_base_amount',
            processor),
        ("'reserve'", 'processor_rows', unbooked ~ "kind = 'reserve'", '-_base_amount', processor),
        ('_reason', 'processor_rows', open ~ doubtful, '-_base_amount', processor),
        ("'exchange_differences'", 'sales_members', '_member = 1', tieout._exchange_difference(sales), ledger),
        ("'write_offs'", 'sales_members', '_member = 1', tieout._base_write_off(sales), ledger),
        ("'set_aside'", 'ledger_rows', tieout._is_set_aside(), 'null', ledger),
        ("'set_aside'", 'processor_rows', tieout._is_set_aside(), 'null', processor),
    ]) }}
{% endmacro %}
