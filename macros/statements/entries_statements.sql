{# What `gaps` looks at: one row for each batch, or page of a statement. #}

{# As the readers noted them, those with no entries too. A statement that was sent twice is one row. Intraday
   reports are left out: they overlap, and their numbers and balances follow no one rule. #}
{% macro _statements_read(statements) -%}
    {%- set shape = [{
        'unit': 'varchar', 'account': 'varchar', 'currency': 'varchar', 'batch': 'varchar',
            'number': 'bigint', 'page': 'bigint',
        'position': 'bigint', 'closed_on': 'varchar', 'opening': 'varchar', 'closing': 'varchar', 'days': ['varchar'],
        'is_final': 'boolean', 'is_continued': 'boolean', 'opened_on': 'varchar', 'sent': 'varchar',
    }] -%}
    {%- set superseded, standing = dict.fromkeys(tieout._superseded_editions(statements)), [] -%}
    {%- for statement in statements if statement.unit != 'intraday'
        and (statement.get('edition') or {}).get('id') not in superseded -%}
        {%- do standing.append(dict(statement, edition=none)) -%}
    {%- endfor -%}
    select
        {{ tieout._list([
            'unit', 'account', 'currency', 'batch', 'number as batch_number', 'page',
                'try_cast(closed_on as date) as closed_on',
            'opening', 'closing', 'is_final', 'coalesce(is_continued, false) as is_continued', 'days[-1] as last_day',
            "array_to_string(days, ' ') as all_days", tieout._is_numbered_by_date() ~ ' as is_dated',
                'max(position) as place', 'min(try_cast(opened_on as date)) as opened_on', 'max(sent) as sent',
        ]) }}
    from (
        select unnest(from_json({{ tieout._literal(tojson(standing)) }}, '{{ tojson(shape) }}'), max_depth := 2)
    ) as listed
    group by all
{%- endmacro %}


{# Such numbers skip every weekend. A bank may take the day of the balance, or that on which it wrote the statement. #}
{% macro _is_numbered_by_date() %}
    {% set tests = [] %}
    {% for shift in range(-1, 5) %}
        {% set day = 'try_cast(closed_on as date) + ' ~ shift %}
        {% do tests.append('regexp_matches(cast(number as varchar), strftime(' ~ day
            ~ ", '^(?:%Y%m%d|%y%m%d|%Y%j$|%y%j$)'))") %}
    {% endfor %}
    {{ return("coalesce(unit = 'statement' and (" ~ tests | join(' or ') ~ '), false)') }}
{% endmacro %}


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
