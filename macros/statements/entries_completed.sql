{# normalize's query for a source that lacks some of the common columns, with those worked out from the rest. #}
{% macro _completed_entries(relation, own, drop, landing) %}
    {%- set columns, rules = tieout._column_specs(own), tieout._drop_rules(drop) -%}
    {%- set source = tieout._source_rows(relation, columns, rules, landing) -%}
    {%- set typed = tieout._typed_rows(columns, source.names, source.emptied) -%}
    {%- set values = tieout._entry_values(columns) -%}
    {%- set others = tieout._identifiers(own | reject('in', values)) -%}
    {%- set names = tieout._identifiers(values) + others -%}
    {%- set failures = tieout._entry_failures(columns, rules) -%}
    {%- set cells = [] -%}
    {%- for name in source.names if name | lower not in names | map('lower') -%}
        {%- do cells.append(name) -%}
    {%- endfor -%}
    {%- set sql -%}

with source_rows as (
    {{ source.sql }}
),

{{ typed }},

completed as (
    select
        {{ tieout._list(tieout._named(values.values(), values | list) + others + cells + failures.flags) }},
        coalesce({{ tieout._problem(columns, source.has_faults) }}, {{ tieout._unfit_entry(own, values) }}) as _problem,
        {{ tieout._currency_notes(columns) }} as _currency_notes
    from typed
),

judged as (
    select
        *,
        {{ tieout._drop_rule(failures.columns, rules) }} as _own_rule,
        {{ tieout._entry_identity() }} as _identity
    from completed
),

{{ tieout._entries_named(names, source.provenance, cells) }}

{{ tieout._with_outcomes(names + source.provenance, 'named') }}
    {%- endset -%}
    {%- do tieout._note_normalized(sql, relation, tieout._columns_in_utc(own)) -%}
    {{- return(sql) -}}
{% endmacro %}


{# Each common column, as SQL over those that were read. #}
{% macro _entry_values(columns) %}
    {% set has, read = tieout._names_of(columns), {} %}
    {% for name, options in tieout._entry_columns().items() %}
        {% set column, value = tieout._find_column(columns, name), tieout._identifier(name) %}
        {% do read.update({name: tieout._cast('null', options.get('type', 'text')) if not column
            else tieout._to_text(value) if column.sql and column.is_untyped else value}) %}
    {% endfor %}
    {% set amounts, word = tieout._entry_amounts(columns), 'lower(' ~ tieout._trim(read.kind) ~ ')' %}
    {% set currency, original = tieout._each("nullif(upper(@), '')",
        tieout._map(tieout._trim, [read.currency, read.original_currency])) %}
    {% set kinds = [(tieout._matches(word, tieout._entry_kinds() | join('|')), word), (word ~ " <> ''", "'other'")]
        if 'kind' in has else [] %}
    {% set values = dict(read, currency=currency, original_currency=currency, original_amount=amounts.gross,
        kind=tieout._case(kinds + [(amounts.net ~ ' < 0', "'debit'"), (amounts.net ~ ' >= 0', "'credit'")]),
        reported_on=tieout._first_of([read.reported_on] * ('reported_on' in has) + ['booked_on']), **amounts) %}
    {% if 'original_amount' in has %}
        {% set is_foreign = read.original_amount ~ ' is not null and ' ~ original ~ ' is not null' %}
        {% do values.update(original_currency=tieout._case([(is_foreign, original)], currency),
            original_amount=tieout._case([(is_foreign, read.original_amount)], amounts.gross)) %}
    {% endif %}
    {% if 'paid_out_on' in has and 'batch' not in has %}
        {% do values.update(batch=tieout._to_text('paid_out_on')) %}
    {% elif 'batch' in has and 'paid_out_on' not in has %}
        {% do values.update(paid_out_on=tieout._when('batch is not null',
            'max(booked_on) over (partition by ' ~ ('account, ' if 'account' in has) ~ 'batch)')) %}
    {% endif %}
    {{ return(values) }}
{% endmacro %}


{# gross, fee and net, in a type that holds every amount that was read. An empty cell is like a lacking column. #}
{% macro _entry_amounts(columns) %}
    {% set has = tieout._names_of(columns) %}
    {% set sides, wide = tieout._entry_sides(has), namespace(type=none) %}
    {% for column in columns if column.name in ['gross', 'fee', 'net'] + sides %}
        {% set wide.type = tieout._common_type(wide.type or column.type, column.type) %}
        {% do tieout._expect(wide.type and column.type.family in ('decimal', 'integer'), column.place ~ '.type',
            column.type.name, "a decimal like that of the other amounts, such as 'decimal(18,2)'") %}
    {% endfor %}
    {% set net = 'net' if 'net' in has else 'coalesce(credit - debit, credit, -debit)' if sides else none %}
    {% set gross, fee = 'gross' if 'gross' in has else none, 'fee' if 'fee' in has else none %}
    {% set amounts = {} %}
    {% for name, ways in {
        'gross': [gross, net and fee and net ~ ' + fee', net],
        'fee': [fee, gross and net and 'gross - net', '0'],
        'net': [net, gross and fee and 'gross - fee', gross],
    }.items() %}
        {% do amounts.update({name: tieout._cast(tieout._first_of(ways | select | list), wide.type)}) %}
    {% endfor %}
    {{ return(amounts) }}
{% endmacro %}


{# Why a row that could be read is no entry, as 'reason|detail'. #}
{% macro _unfit_entry(own, values) %}
    {%- set cure = 'If the row is a total or is pending, leave it out with drop.' -%}
        case
            when booked_on is null then 'no_date|booked_on is empty. {{ cure }}'
            when {{ values.net }} is null then 'no_amount|its amount is empty. {{ cure }}'
            when {{ values.currency }} is null then 'no_currency|currency is empty. {{ cure }}'
            {%- if tieout._entry_sides(own) %}
            when credit < 0 or debit < 0 then {{ tieout._literal('negative_amount|its credit or debit is negative, '
                ~ 'which could mean either direction. Work out net from the two with sql.') }}
            {%- elif 'gross' in own and 'fee' in own and 'net' in own %}
            when gross - fee <> net then {{ tieout._literal('amount_mismatch|its gross less its fee is not its net. '
                ~ "If the file shows fees as negative, add 'fee': false to columns, and the fee is worked out.") }}
            {%- endif %}
        end
{%- endmacro %}


{# For `_drop_rule`: the `columns` that a rule mentions and that may be NULL because something could not be read, and
   the `flags` that say so of a row. #}
{% macro _entry_failures(columns, rules) %}
    {% set has, amounts, failures = tieout._names_of(columns), ['gross', 'fee', 'net'], {'columns': [], 'flags': []} %}
    {% set origins = dict(dict.fromkeys(amounts + ['kind', 'original_amount'], amounts + tieout._entry_sides(has)),
        reported_on=['booked_on'], batch=['paid_out_on']) %}
    {% for name in (origins | list + has) | unique if tieout._mentions(rules.values() | join('\n'), name) %}
        {% set failed = columns | selectattr('name', 'in', [name] + origins.get(name, []))
            | map(attribute='reading.failed') | select | list %}
        {% if failed %}
            {% set flag = tieout._step({'name': name}, 'failed') %}
            {% do failures.flags.append('(' ~ failed | join(' or ') ~ ') as ' ~ flag) %}
            {% do failures.columns.append({'name': name, 'reading': {'failed': flag}}) %}
        {% endif %}
    {% endfor %}
    {{ return(failures) }}
{% endmacro %}


{# A hash of what a row says. It leaves out the payout, which only a later export may name. #}
{% macro _entry_identity() %}
    {% set net = tieout._replace_all(tieout._to_text(tieout._cast('net', 'decimal(38,6)')), '[.]?0*$') %}
    {% set facts = [tieout._to_text('booked_on'), net] + tieout._map(tieout._to_text,
        tieout._identifiers(['entry_id', 'account', 'currency', 'reference', 'counterparty', 'description'])) %}
    {{ return(tieout._md5(tieout._each("coalesce(@, '-')", tieout._map(tieout._json_string, facts))
        | join('\n            || '))) }}
{% endmacro %}


{# The CTEs from `judged` to `named`, which has a `_rule` for rows that another file repeats, and an `entry_id` that is
   unique among the rows that count. Equal rows with no id may be two payments, so they all count. #}
{% macro _entries_named(names, provenance, cells) %}
    {%- set in_turn = (provenance if provenance | length == 2
        else tieout._map(tieout._to_text, cells) or ['_identity']) | join(', ') -%}
copies as (
    select
        *,
        (_own_rule is null and _problem is null) as _counts,
        row_number() over (
            partition by _identity, _own_rule is null and _problem is null{{ ', _file' if '_file' in provenance }}
            order by {{ in_turn }}
        ) as _copy
    from judged
),

counted_once as (
    select
        *,
        case
            when _own_rule is not null then _own_rule
            when _counts and entry_id is not null and row_number() over (
                partition by _identity, _counts, _copy order by batch is null, {{ in_turn }}
            ) > 1 then 'repeated'
        end as _rule
    from copies
),

numbered as (
    select
        *,
        row_number() over (
            partition by entry_id, _rule order by _counts desc, booked_on, _identity, _copy, {{ in_turn }}
        ) as _place,
        row_number() over (partition by _identity, _rule order by _counts desc, {{ in_turn }}) as _turn
    from counted_once
),

named as (
    select
        case
            when entry_id is not null and _place = 1 then {{ tieout._to_text('entry_id') }}
            else
                coalesce({{ tieout._to_text('entry_id') }} || ' ', '') || substr(_identity, 1, 16)
                || case when _turn > 1 then ' ' || {{ tieout._to_text('_turn') }} else '' end
        end as entry_id,
        {{ tieout._list(names[1:] + provenance + ['_rule', '_problem', '_currency_notes']) }}
    from numbered
)
{%- endmacro %}
