{# What `gaps` looks at: one row for each batch, or page of a statement. #}

{# As the readers noted them, those with no entries too. A statement that was sent twice is one row. Intraday
   reports are left out: they overlap, and their numbers and balances follow no one rule. #}
{% macro _statements_read(statements) -%}
    {%- set shape = dict(dict.fromkeys(['unit', 'account', 'currency', 'batch', 'opened_on', 'closed_on', 'sent',
        'opening', 'closing'], 'varchar'), number='bigint', page='bigint', position='bigint', days=['varchar'],
        is_final='boolean', is_continued='boolean') -%}
    {%- set superseded, standing = dict.fromkeys(tieout._superseded_editions(statements)), [] -%}
    {%- for statement in statements if statement.unit != 'intraday'
        and (statement.get('edition') or {}).get('id') not in superseded -%}
        {%- do standing.append(dict(statement, edition=none)) -%}
    {%- endfor -%}
    select
        unit,
        account,
        currency,
        batch,
        number as batch_number,
        page,
        try_cast(closed_on as date) as closed_on,
        opening,
        closing,
        is_final,
        coalesce(is_continued, false) as is_continued,
        days[-1] as last_day,
        array_to_string(days, ' ') as all_days,
        {#- A number that spells a date skips every weekend. It may be the balance's day, or that of writing. #}
        coalesce(unit = 'statement' and (
            {%- for shift in range(-1, 5) %}
            {{ 'or ' if not loop.first }}regexp_matches(
                cast(number as varchar),
                strftime(try_cast(closed_on as date) + {{ shift }}, '^(?:%Y%m%d|%y%m%d|%Y%j$|%y%j$)')
            )
            {%- endfor %}
        ), false) as is_dated,
        max(position) as place,
        min(try_cast(opened_on as date)) as opened_on,
        max(sent) as sent
    from (
        select unnest(from_json({{ tieout._literal(tojson(standing)) }}, '{{ tojson([shape]) }}'), max_depth := 2)
    ) as listed
    group by all
{%- endmacro %}


{# A table has no balances, and only batches that are numbered can be missed. #}
{% macro _batches_in(entries) -%}
    {%- set no_text = tieout._null_text() -%}
    select
        'batch' as unit, account, {{ no_text }} as currency, batch,
        case when {{ tieout._matches('batch', '[0-9]{1,18}') }} then cast(batch as bigint) end as batch_number,
        0 as page, max(reported_on) as closed_on, {{ no_text }} as opening, {{ no_text }} as closing,
        true as is_final, false as is_continued, {{ no_text }} as last_day, {{ no_text }} as all_days,
        false as is_dated,
        0 as place, {{ no_text }} as sent
    from {{ entries }}
    where batch is not null
    group by account, batch
{%- endmacro %}


{# A bank may report an account's day several times. These are the ids of the reports that no longer count: those less
   final than another, those sent before a correction or a deletion, and deletions and tests themselves. #}
{% macro _superseded_editions(statements) %}
    {% set by_subject, ids = {}, [] %}
    {% for statement in statements if statement.get('edition') %}
        {% do by_subject.setdefault(tojson(statement.edition.subject),
            {}).update({statement.edition.id: statement.edition}) %}
    {% endfor %}
    {% for editions in by_subject.values() %}
        {% set replaced_at = editions.values() | selectattr('action', 'in', ['correction', 'deletion'])
            | map(attribute='sent') | list | sort | last | default('') %}
        {% set standing = editions.values() | rejectattr('action', 'in', ['deletion', 'test'])
            | selectattr('sent', '>=', replaced_at) | list %}
        {% set best = standing | map(attribute='rank') | select | list | sort | last | default(none) %}
        {% do ids.extend(editions | reject('in',
            standing | selectattr('rank', 'in', [none, best]) | map(attribute='id') | list)) %}
    {% endfor %}
    {{ return(ids | sort) }}
{% endmacro %}
