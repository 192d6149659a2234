{# From the CTE `copies` to `replaced`: the rows of intraday reports and notifications that do not count, and why. A
   statement's rows always count. #}
{% macro _intraday_rows(statements) -%}
    {%- set shape = {'kind': 'varchar', 'message': 'varchar', 'page': 'bigint', 'sent': 'varchar', 'content': 'varchar',
        'is_dated': 'boolean', 'starts': 'varchar', 'ends': 'varchar', 'opening': 'varchar', 'closing': 'varchar'} -%}
    sighted as (
        select
            _identity,
            _row,
            coalesce(_own__account, '') || ' ' || _own__currency as purse,
            _own__net as net,
            try_cast(_own__booked_on as date) as booked_on,
            try_cast(_own__value_on as date) as value_on,
            _own__reference as reference,
            _own__processor_reference as bank_reference,
            unnest(from_json(coalesce(_sighting, '{"kind": "statement"}'), '{{ tojson(shape) }}'))
        from copies
        where _skipped is null and _fault is null
    ),

    {{ tieout._first_sightings() }},

    {{ tieout._paired_sightings() }},

    {{ tieout._closed_days(statements) }},

    replaced as (
        select _identity, 'repeated' as reason from numbered where not is_first

        union all

        select
            _identity,
            case
                when not is_best then 'repeated'
                -- The bank booked it on a later day.
                when exists (
                    select 1 from (select distinct purse, net, bank_reference, booked_on from unpaired) as line
                    where line.purse = seen.purse and line.net = seen.net and line.bank_reference = seen.bank_reference
                        and line.booked_on between seen.booked_on + 1 and seen.booked_on + 7
                ) then 'repeated'
                -- What a statement lacks was not booked, or is within one of its lines. Or it came after the statement.
                when closed.last_sent >= seen.sent or (closed.last_sent is not null and largest >= abs(amount))
                    then 'superseded'
                -- The notification lists the payments that a report has as one batch.
                when kind = 'notification' and parts > 1 and exists (
                    select 1 from (
                        select distinct purse, booked_on, amount from paired where kind = 'report' and is_alone
                    ) as line
                    where line.purse = seen.purse and line.booked_on = seen.booked_on and line.amount = seen.whole
                ) then 'superseded'
            end as reason
        from weighed as seen
        left join closed_days as closed using (purse, due_on)
        where kind <> 'statement'
    )
{%- endmacro %}


{# Each entry once among the reports, and once among the notifications. The bank's reference tells an entry that is
   shown again. For one that has none, it depends on whether the day's reports are cumulative: they are if most of their
   lines come again in the next, and neither periods nor balances show that one starts where another ends. #}
{% macro _first_sightings() -%}
    messages as (
        select
            purse, booked_on, message, sent, starts, ends, opening, closing,
            -- The pages of a report have one time.
            row_number() over (partition by purse, booked_on, sent, page order by count(*), message) as turn
        from sighted
        where kind = 'report'
        group by purse, booked_on, message, sent, page, starts, ends, opening, closing
    ),

    reports as (
        select
            purse, booked_on, message,
            dense_rank() over (in_day order by sent, turn) as report,
            coalesce(
                (sent, turn) <> lag((sent, turn)) over in_order and (
                    (starts < ends and starts >= lag(ends) over in_order and starts > lag(starts) over in_order)
                    or (opening = lag(closing) over in_order and opening <> lag(opening) over in_order)
                ),
                false
            ) as follows_on
        from messages
        window in_day as (partition by purse, booked_on), in_order as (in_day order by sent, turn, message)
    ),

    reported as (
        select
            sighted.*,
            report,
            max(report) over in_day as last_report,
            bool_or(follows_on) over in_day as follows_on,
            row_number() over (
                partition by purse, booked_on, net, coalesce(bank_reference, content), coalesce(report::text, message)
                order by page, _row, _identity
            ) as copy
        from sighted
        left join reports using (purse, booked_on, message)
        window in_day as (partition by purse, booked_on)
    ),

    habits as (
        select purse, booked_on, 2 * count(*) filter (where is_carried) > count(*) as is_cumulative
        from (
            select purse, booked_on, count(*) = max(last_report) - min(report) + 1 as is_carried
            from reported
            where kind = 'report' and not follows_on
            group by purse, booked_on, net, coalesce(bank_reference, content), copy
            having min(report) < max(last_report)
        ) as lines
        group by purse, booked_on
    ),

    numbered as (
        select
            reported.*,
            kind = 'statement' or row_number() over (
                partition by purse, booked_on, kind, net, copy,
                    coalesce(bank_reference, case when kind = 'report' and is_cumulative then content end, _identity)
                order by sent, _identity
            ) = 1 as is_first
        from reported
        left join habits using (purse, booked_on)
    )
{%- endmacro %}


{# Pairs the entries of statements, reports and notifications one to one, by day and amount and by the best reference
   that all of those have. Texts are no help, as each kind words them in its own way. #}
{% macro _paired_sightings() -%}
    dated as (
        select
            *,
            case
                when bool_and(coalesce(is_dated, true)) over (partition by purse, net, value_on) then booked_on
                else coalesce(value_on, booked_on)
            end as day
        from numbered
        where is_first
    ),

    keyed as (
        select
            *,
            case
                when count(bank_reference) over alike = count(*) over alike then bank_reference
                when count(reference) over alike = count(*) over alike then reference
            end as key
        from dated
        window alike as (partition by purse, net, day)
    ),

    placed as (
        select
            *,
            row_number() over (
                partition by purse, net, day, key, kind order by sent, _row, _identity
            ) as place
        from keyed
    ),

    paired as (
        select
            _identity, purse, kind, message, sent, net, booked_on, bank_reference,
            try_cast(net as decimal(38,18)) as amount,
            -- With no booking date, it is due in the statement of its report's day.
            coalesce(case when not is_dated then try_cast(left(sent, 10) as date) end, booked_on) as due_on,
            count(*) over same = 1 as is_alone,
            row_number() over (same order by kind <> 'statement', kind <> 'report') = 1 as is_best
        from placed
        window same as (partition by purse, net, day, key, place)
    ),

    unpaired as (
        select * from paired where kind = 'statement' and is_alone
    ),

    weighed as (
        select
            *,
            max(abs(amount)) filter (where kind = 'statement' and is_alone)
                over (partition by purse, due_on, amount > 0) as largest,
            count(*) filter (where is_alone) over in_message as parts,
            sum(amount) filter (where is_alone) over in_message as whole
        from paired
        window in_message as (partition by purse, message, booked_on, amount > 0)
    )
{%- endmacro %}


{# The days that a statement holds whole, with the time of the account's last statement. One that opens at the closing
   balance of the one before also holds the days between them. #}
{% macro _closed_days(statements) -%}
    spans as (
        select
            coalesce(account, '') || ' ' || currency as purse,
            closed_on - cast(not is_final as integer) as last_on,
            least(
                opened_on,
                closed_on,
                case when opening = lag(closing) over in_account then lag(closed_on) over in_account end
            ) as first_on,
            max(coalesce(sent, closed_on || 'T24')) over (partition by account, currency) as last_sent
        from (
            {{ tieout._statements_read(statements) }}
        ) as statements
        where unit = 'statement'
        window in_account as (partition by account, currency order by closed_on, batch_number, page, place)
    ),

    closed_days as (
        select distinct days.purse, due_on, last_sent
        from (select distinct purse, due_on from paired where kind <> 'statement') as days
        inner join spans on days.purse = spans.purse and due_on between first_on and last_on
    )
{%- endmacro %}
