{% macro journal(matched=none, accounts=none) %}
    {%- do tieout._configure_stages() -%}
    {%- do tieout._configure('journal') -%}
    {%- do tieout._options('journal', kwargs) if execute -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
    {%- set text = "concat_ws(' ', _text_1, _more_text_1)" -%}
    {%- set lower = tieout._lower(text) -%}
    {%- set general, particular = tieout._journal_accounts(accounts, record) -%}
    {%- set amount = 'case when _leg = 1 then _effect else -_effect end' -%}
    {%- set sql -%}

with {{ tieout._reconciling_items(record, matched) }},

{{ tieout._suggested(record, matched) }},

{# A row with a suggestion may be in the books already, so it waits for the answer. -#}
entries as (
    select
        *,
        row_number() over (order by _date, _line, _side, _id) as _entry
    from reconciling as r
    where
        _line not in ('deposits_in_transit', 'outstanding_payments') and _effect <> 0
        and not exists (
            select 1 from suggested as s inner join open_rows as o on s._n = o._n
            where o._side = r._side and o._id = r._id
        )
),

legs as (
    {{ tieout._copied('entries', 2, '_leg') }}
)

select
    _entry as entry,
    _date as {{ tieout._identifier('date') }},
    case
        when _leg = 1 then {{ tieout._literal(general.bank) }}
        {%- for _, words, line, account in particular | sort %}
        when _line = '{{ line }}' and position({{ tieout._lower(tieout._literal(words)) }} in {{ lower }}) > 0
            then {{ tieout._literal(account) }}
        {%- endfor %}
        {%- for line, account in general.items() if line != 'bank' %}
        when _line = '{{ line }}' then {{ tieout._literal(account) }}
        {%- endfor %}
    end as account,
    case when {{ amount }} > 0 then {{ tieout._cast(amount, record.total_type) }} end as debit,
    case when {{ amount }} < 0 then {{ tieout._cast('-' ~ amount, record.total_type) }} end as credit,
    {{ tieout._list(tieout._named(record.by_aliases, tieout._identifiers(tieout._names_of(record.by), 'by_'))
        + ['_currency as currency'], 1) }},
    nullif({{ text }}, '') as description,
    coalesce(_raw_reference, {{ tieout._as_text('_id', record.id_type) }}) as reference,
    _line as line
from legs
    {%- endset -%}
    {{- tieout._in_stages(sql) -}}
    {%- endcall -%}
{% endmacro %}


{# Each line's account, and the seed's rows with `contains`, of which the longest sorts first. #}
{% macro _journal_accounts(seed, record) %}
    {% set defaults = {'bank': 'Bank', 'fees': 'Bank fees', 'interest': 'Interest', 'other_receipts': 'Suspense',
        'other_payments': 'Suspense', 'differences': 'Suspense', 'duplicate_postings': 'Suspense'} %}
    {% set given = tieout._decisions('accounts', seed, record.name, ['line', 'account'], ['contains']) %}
    {% set general, particular = {}, [] %}
    {% for row in (given.rows if given else []) %}
        {% do tieout._expect(row.line in defaults, 'in ' ~ seed.identifier ~ ', line', row.line,
            'one of ' ~ defaults | join(', ')) %}
        {% do tieout._expect(row.account and (row.contains or row.line not in general), 'in ' ~ seed.identifier
            ~ ', the account of ' ~ row.line, row.account, 'given once') %}
        {% do particular.append((-(row.contains | length), row.contains, row.line, row.account)) if row.contains
            else general.update({row.line: row.account}) %}
    {% endfor %}
    {{ return((dict(defaults, **general), particular)) }}
{% endmacro %}
