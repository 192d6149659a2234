{% macro duckdb__tieout_is_in_catalog(relation) %}
    {% set exists %}
        select 1 from information_schema.tables
        where lower(table_catalog) = lower({{ tieout._literal(relation.database) }})
            and lower(table_schema) = lower({{ tieout._literal(relation.schema) }})
            and lower(table_name) = lower({{ tieout._literal(relation.identifier) }})
    {% endset %}
    {{ return(relation.external or run_query(exists).rows | length > 0) }}
{% endmacro %}

{% macro duckdb__tieout_describe(relation) %}
    {% if not tieout._exists(relation) %}
        {{ return([]) }}
    {% endif %}
    {{ return(run_query('select column_name, column_type from (describe select * from '
        ~ relation.render() ~ ')').rows) }}
{% endmacro %}

{% macro duckdb__tieout_type_sql(type) %}
    {{ return('varchar' if type.name == 'text' else type.name | replace(',', ', ')
        if type.family == 'decimal' else type.name) }}
{% endmacro %}

{% macro duckdb__tieout_lacks(action, type) %}{{ return(none) }}{% endmacro %}

{% macro duckdb__tieout_float_text(number) %}{{ tieout._to_text(number) }}{% endmacro %}

{# A type with no digit before the point would print .50. #}
{% macro duckdb__tieout_decimal_text(number, type) %}
    {% set text = tieout._cast(number, 'text') %}
    {{ return('replace(' ~ text ~ ", '.', '0.')" if type.scale == type.precision else text) }}
{% endmacro %}

{# Text may have the collation nocase, and one month equals thirty days, also inside a list or struct. #}
{% macro duckdb__tieout_exact(value, type) %}
    {% if type.family == 'text'
        or (type.family == 'other' and modules.re.search('(?i)varchar|interval|variant', type.name)) %}
        {{ return('(' ~ tieout._cast(value, 'text') ~ ' collate "binary")') }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}

{% macro duckdb__tieout_sorted_json(text) %}{{ tieout._to_text('json_normalize(' ~ text ~ ')') }}{% endmacro %}

{% macro duckdb__tieout_matches(text, regex) %}regexp_full_match({{ text }}, {{ tieout._literal(regex) }}){% endmacro %}

{% macro duckdb__tieout_replace_all(text, regex, replacement='') -%}
    regexp_replace({{ text }}, {{ tieout._literals([regex, replacement]) }}, 'g')
{%- endmacro %}

{% macro duckdb__tieout_utc_clock(instant, type) %}
    {%- if type.name == 'timestamptz_ns' -%}
    case when isfinite(cast({{ instant }} as timestamptz)) then make_timestamp_ns(epoch_ns({{ instant }}))
    {%- else -%}
    case when isfinite({{ instant }}) then make_timestamp(epoch_us({{ instant }}))
    {%- endif %} else {{ tieout._cast(tieout._to_text(instant), type.name | replace('tz', '')) }} end
{%- endmacro %}

{# Dates reach further than microseconds do. #}
{% macro duckdb__tieout_seconds(value, type) %}
    {{ return('epoch_ns(' ~ value ~ ') * 0.000000001' if type.name.endswith('_ns')
        else 'cast(epoch(' ~ value ~ ') as decimal(25, 6))' if type.family == 'date'
        else 'epoch_us(' ~ value ~ ') * 0.000001') }}
{% endmacro %}

{% macro duckdb__tieout_count_up_to(count) %}unnest(generate_series(1, {{ count }})){% endmacro %}

{% macro duckdb__tieout_from_hex(text) %}cast('0x' || {{ text }} as bigint){% endmacro %}

{% macro duckdb__tieout_sha256(text) %}sha256({{ text }}){% endmacro %}

{% macro duckdb__tieout_cte_as(use) %}
    {{ return({'inlined': 'as not materialized', 'materialized': 'as materialized'}.get(use, 'as')) }}
{% endmacro %}

{# The rest is spelt as on PostgreSQL. #}

{% macro duckdb__tieout_instant() %}{{ return(tieout.postgres__tieout_instant(*varargs)) }}{% endmacro %}

{% macro duckdb__tieout_rezone() %}{{ return(tieout.postgres__tieout_rezone(*varargs)) }}{% endmacro %}

{% macro duckdb__tieout_unique_id() %}{{ return(tieout.postgres__tieout_unique_id()) }}{% endmacro %}

{% macro duckdb__tieout_joined_in_order() %}
    {{ return(tieout.postgres__tieout_joined_in_order(*varargs)) }}
{% endmacro %}

{% macro duckdb__tieout_json_string() %}{{ return(tieout.postgres__tieout_json_string(*varargs)) }}{% endmacro %}

{% macro duckdb__tieout_word_run() %}{{ return(tieout.postgres__tieout_word_run(*varargs)) }}{% endmacro %}
