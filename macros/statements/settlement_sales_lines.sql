{# What the ledger and the processor's entries add to the statement. #}

{% macro _sales_rows(sales, booked_fees) %}
    {%- do tieout._conditions('statement_lines', {} if booked_fees is none else {'booked_fees': booked_fees}, none) -%}
sales_rows as (
    select
        m.*,
        {{ tieout._cast('m._by_1' if sales.by else 'null', 'text') }} as _account,
        {{ tieout._id_text('m._id', sales.id_type) }} as _id_text
    from {{ sales.relation }} as m
    where {{ tieout._is_known('m') }}
),

booked_fees as (
    select distinct {{ tieout._cast(tieout._input_id(sales, 'left'), 'text') }} as _fee_id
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

entries as (
    select
        *,
        {{ tieout._input_id(sales, 'right') }} as _entry_id
    from {{ sales.right_relation }}
    where _outcome is null
),

processor_rows as (
    select
        s.*,
        e.account,
        e.batch,
        e.kind,
        e.record_type,
        e.fee,
        e.net
    from sales_rows as s
    left join entries as e on s._id_text = e._entry_id and s._outcome <> 'duplicate_key'
    where s._side = 'right'
){{ tieout._heavy('processor_rows') }},

accounts as (
    select distinct account from processor_rows
),

{{ tieout._members(sales, 'sales_rows', 'sales_members') }}
{%- endmacro %}


{% macro _sales_lines(sales) %}
    {% set ledger, processor = sales.left.name, sales.right.name %}
    {% set doubtful = "_reason in ('ambiguous', 'settled_short', 'settled_over')" %}
    {% set unbooked = "_outcome = 'open' and not " ~ doubtful ~ " or _reason = 'out_of_scope'" %}
    {{ return([
        tieout._contribution("'ledger_balance'", 'ledger_rows', 'true', '_base_amount', ledger),
        tieout._contribution("'duplicate_postings'", 'ledger_rows',
            "_outcome = 'open' and _reason = 'likely_duplicate'", '-_base_amount', ledger),
        tieout._contribution('_reason', 'ledger_rows', "_outcome = 'open' and _reason <> 'likely_duplicate'",
            '_base_amount',
        ledger),
        tieout._contribution("'fees_booked'", 'ledger_rows', "_is_fee and _reason = 'out_of_scope'",
            '-_base_amount', ledger),
        tieout._contribution("'transaction_fees'", 'processor_rows', 'true', '-fee', processor),
        tieout._contribution(tieout._case([("kind = 'fee'", "'invoice_fees'"),
            ("kind = 'chargeback'", "'chargebacks'"), ("kind = 'conversion'", "'conversions'")],
        "'not_in_ledger'"), 'processor_rows', '(' ~ unbooked ~ ") and kind not in ('payout', 'transfer', 'reserve')",
            '_base_amount', processor),
        tieout._contribution("'reserve'", 'processor_rows', '(' ~ unbooked ~ ") and kind = 'reserve'", '-_base_amount',
        processor),
        tieout._contribution('_reason', 'processor_rows', "_outcome = 'open' and " ~ doubtful,
            '-_base_amount', processor),
        tieout._contribution("'exchange_differences'", 'sales_members', '_member = 1',
            tieout._exchange_difference(sales),
        ledger),
        tieout._contribution("'write_offs'", 'sales_members', '_member = 1', tieout._base_write_off(sales), ledger),
        tieout._contribution("'set_aside'", 'ledger_rows', tieout._is_set_aside(), 'null', ledger),
        tieout._contribution("'set_aside'", 'processor_rows', tieout._is_set_aside(), 'null', processor),
    ]) }}
{% endmacro %}


{% macro _is_set_aside() %}
    {{ return("_outcome in ('rejected', 'null_key', 'duplicate_key')") }}
{% endmacro %}
