{# What the payouts, the bank's lines and the ledger's receipts add to the statement. #}

{% macro _cash_rows(legs) %}
    {%- set payouts, receipts = legs.payouts, legs.get('receipts') -%}
    {%- set batch = 'over (partition by p.account, p.batch, p._base_currency)' -%}
payout_batches as (
    select
        {{ payouts.left_id }} as _payout_id,
        min(account) as account,
        min(batch) as batch
    from {{ payouts.left_relation }}
    group by {{ payouts.left_id }}
),

payout_rows as (
    select
        m.*,
        b.account,
        b.batch,
        {{ tieout._account_of_match(legs, 'b.account') }} as _account
    from ({{ payouts.rows }}) as m
    left join payout_batches as b on m._side = 'left' and m._id_text = b._payout_id
){{ tieout._heavy('payout_rows') }},

paid_batches as (
    select distinct
        account,
        batch,
        _base_currency
    from payout_rows
    where _side = 'left'
),

batched_rows as (
    select
        p.*,
        (b.batch is not null and count(case when p.kind <> 'payout' then 1 end) {{ batch }} > 0) as _is_paid,
        count(case when {{ tieout._is_batch_payout('p.') }} then 1 end) {{ batch }} as _payouts,
        sum(p.net) {{ batch }} as _batch_net,
        min(p._n) {{ batch }} as _batch_start
    from processor_rows as p
    left join paid_batches as b
        on p.batch = b.batch and p._base_currency = b._base_currency and {{ tieout._joins('p.account', 'b.account') }}
),

{{ tieout._members(payouts, 'payout_rows', 'payout_members') }}{{ tieout._heavy('payout_members') }},

{% if receipts and legs.sales.by -%}
ledger_accounts as (
    select
        _id_text,
        min(_account) as account
    from ledger_rows
    group by _id_text
),

{% endif -%}
{% if receipts -%}
receipt_rows as (
    select
        m.*,
        {{ tieout._account_of_match(legs, 'a.account') }} as _account,
        (p._n is not null) as _is_payout
    from ({{ receipts.rows }}) as m
    {%- if legs.sales.by %}
    left join ledger_accounts as a on m._side = 'left' and m._id_text = a._id_text
    {%- endif %}
    left join payout_members as p on m._side = 'right' and p._side = 'right' and m._id_text = p._id_text
){{ tieout._heavy('receipt_rows') }},

{{ tieout._members(receipts, 'receipt_rows', 'receipt_members') }},

{% endif -%}
unbooked_cash as (
    select p.*
    from payout_members as p
    {%- if receipts %}
    left join receipt_members as r on r._side = 'right' and p._id_text = r._id_text
    {%- endif %}
    where p._side = 'right'{{ ' and r._n is null' if receipts }}
),

{# One credit for several accounts went to the first of them, and the others take their share from it. -#}
shared_credits as (
    select * from payout_members
    where _side = 'left' and account <> _account and _match in (select u._match from unbooked_cash as u)
),

uncovered_rows as (
    select l.*
    from ledger_rows as l
    {%- if receipts %}
    left join receipt_rows as r on r._side = 'left' and l._id_text = r._id_text and r._outcome in ('matched', 'open')
    {%- endif %}
    where l._reason = 'out_of_scope' and not l._is_fee{{ ' and r._n is null' if receipts }}
)
{%- endmacro %}


{# A bank line has the account of the rows that it matched. #}
{% macro _account_of_match(legs, account) %}
    {{ return(tieout._to_text('min(' ~ account ~ ') over (partition by coalesce(m._match, m._n))' if legs.sales.by
        else 'null')) }}
{% endmacro %}


{# The arguments of each `_contribution`. #}
{% macro _cash_lines(legs) %}
    {% set ledger, processor = legs.sales.left, legs.sales.right %}
    {% set payouts, bank = legs.payouts.left, legs.payouts.right %}
    {% set left, right, open = "_side = 'left' and ", "_side = 'right' and ", "_outcome = 'open'" %}
    {{ return([
        ("'not_paid_out'", 'batched_rows', 'true',
            "case when _is_paid then 0 else net end - case when kind = 'transfer' then net else 0 end", processor),
        ("'batch_does_not_add_up'", 'batched_rows', '_is_paid and _payouts > 0 and _n = _batch_start', '_batch_net',
            processor, 'batch'),
        ("'in_no_match'", 'uncovered_rows', 'true', '_base_amount', ledger),
        ("'unknown_at_bank'", 'payout_rows', right ~ open, '_base_amount', bank),
        ("'set_aside'", 'payout_rows', right ~ tieout._is_set_aside(), 'null', bank),
        ("'cash_not_booked'", 'shared_credits', 'true', '_base_amount', payouts),
        ("'cash_not_booked'", 'shared_credits', 'true', '-_base_amount', payouts, '_id_text', 'account'),
        ("case when _is_due then 'cash_overdue' else 'cash_in_transit' end", 'payout_rows', left ~ open,
            '_base_amount', payouts),
        ("'write_offs'", 'payout_members', '_member = 1', '_base_difference', payouts),
        ("'cash_not_booked'", 'unbooked_cash', 'true', '-_base_amount', bank),
        ("'set_aside'", 'payout_rows', left ~ tieout._is_set_aside(), 'null', payouts),
    ] + ([
        ("'cash_not_received'", 'receipt_rows', left ~ open, '_base_amount', ledger),
        ("'cash_not_received'", 'receipt_members', right ~ 'not _is_payout', '_base_amount', bank),
        ("'write_offs'", 'receipt_members', '_member = 1', '-_base_difference', ledger),
    ] if 'receipts' in legs else [])) }}
{% endmacro %}
