{# For the self-test: a text under the engine's laxest collation; none if it has no collations. #}
{% macro _collated(text, schema) %}
    {{ return(adapter.dispatch('tieout_collated', 'tieout')(text, schema)) }}
{% endmacro %}

{% macro default__tieout_collated(text, schema) %}{{ tieout._unsupplied('collated') }}{% endmacro %}

{% macro duckdb__tieout_collated(text, schema) %}{{ text }} collate nocase.noaccent{% endmacro %}

{% macro postgres__tieout_collated(text, schema) %}
    {% do run_query('create collation if not exists ' ~ schema
        ~ ".lax (provider = icu, locale = 'und-u-ks-level1-ka-shifted', deterministic = false)") %}
    {{ return(text ~ ' collate ' ~ schema ~ '.lax') }}
{% endmacro %}

{% macro spark__tieout_collated(text, schema) %}{{ text }} collate unicode_ci_ai_rtrim{% endmacro %}

{% macro trino__tieout_collated(text, schema) %}{{ return(none) }}{% endmacro %}
