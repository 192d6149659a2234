{% macro default__tieout_is_in_catalog(relation) %}{{ return(tieout._describe(relation) | length > 0) }}{% endmacro %}

{% macro default__tieout_identifier(name) %}
    {{ return('"' ~ name | replace('"', '""') ~ '"') }}
{% endmacro %}

{# Invisible characters are spelt out, for the people who read the compiled SQL. #}
{% macro default__tieout_literal(text) %}
    {% set text, parts = text | string, [] %}
    {% if text.isprintable() %}
        {{ return("'" ~ text | replace("'", "''") ~ "'") }}
    {% endif %}
    {% for part in modules.re.split('([\\x00-\\x1f\\xa0])', text) if part %}
        {% if modules.re.match('[\\x00-\\x1f\\xa0]', part) %}
            {% do parts.append('chr(' ~ part.encode('latin-1')[0] ~ ')') %}
        {% else %}
            {% do parts.append("'" ~ part | replace("'", "''") ~ "'") %}
        {% endif %}
    {% endfor %}
    {{ return('(' ~ parts | join(' || ') ~ ')' if parts | length > 1 else parts[0]) }}
{% endmacro %}

{% macro default__tieout_max_precision() %}{{ return(38) }}{% endmacro %}

{% macro default__tieout_decimal_text(number, type) %}{{ return(tieout._cast(number, 'text')) }}{% endmacro %}

{% macro default__tieout_hex(bytes) %}{{ return('lower(hex(' ~ bytes ~ '))') }}{% endmacro %}

{% macro default__tieout_joins(one, other) %}{{ return(one ~ ' is not distinct from ' ~ other) }}{% endmacro %}

{% macro default__tieout_groupable(value, type) %}{{ return(value) }}{% endmacro %}

{% macro default__tieout_lower_case(text) %}{{ return('lower(' ~ text ~ ')') }}{% endmacro %}

{% macro default__tieout_instant(utc_clock) %}{{ return("timezone('UTC', " ~ utc_clock ~ ')') }}{% endmacro %}

{% macro default__tieout_rezone(clock, from_zone, to_zone) %}
    {{ return('timezone(' ~ tieout._literal(to_zone) ~ ', timezone(' ~ tieout._literal(from_zone) ~ ', ' ~ clock
        ~ '))') }}
{% endmacro %}

{% macro default__tieout_inlined() %}{{ return('as not materialized') }}{% endmacro %}

{% macro default__tieout_unique_id() %}{{ return('gen_random_uuid()') }}{% endmacro %}

{# DuckDB's spelling: 5.0, 1e-05, 1.5e+16, nan, inf. #}
{% macro default__tieout_float_text(number) %}
    {% set text = tieout._cast(number, 'text') %}
    {% set plain = tieout._as_text(tieout._cast(text, tieout._decimal(37, 21)), tieout._decimal(37, 21)) %}
    {% set scientific = namespace(text="replace(replace(lower(" ~ text ~ "), 'infinity', 'inf'), '.0e', 'e')") %}
    {% for regex, replacement in [('e(\\d)', 'e+\\1'), ('e([-+])(\\d)$', 'e\\1#\\2'), ('#', '0')] %}
        {% set scientific.text = tieout._replace_all(scientific.text, regex, replacement) %}
    {% endfor %}
    {{ return(tieout._case([(
        number ~ ' = 0 or (abs(' ~ number ~ ') >= 1e-4 and abs(' ~ number ~ ') < 1e16)',
        tieout._replace_all(plain, '(\\.\\d|[1-9])0+$', '\\1')
    )], scientific.text, none)) }}
{% endmacro %}

{% macro default__tieout_stepwise() %}{{ return('as') }}{% endmacro %}

{% macro default__tieout_fingerprint(keys) %}{{ return(keys) }}{% endmacro %}

{% macro default__tieout_count_up_to(count) %}{{ return('generate_series(1, ' ~ count ~ ')') }}{% endmacro %}

{% macro default__tieout_joined_in_order(text, separator) %}
    {{ return('string_agg(' ~ text ~ ', ' ~ tieout._literal(separator) ~ ' order by ' ~ text ~ ')') }}
{% endmacro %}

{% macro default__tieout_from_hex(text) %}{{ return("cast('0x' || " ~ text ~ ' as bigint)') }}{% endmacro %}

{% macro default__tieout_sha256(text) %}{{ return('sha256(' ~ text ~ ')') }}{% endmacro %}

{% macro default__tieout_md5(text) %}{{ return('md5(' ~ text ~ ')') }}{% endmacro %}

{% macro default__tieout_split_part(text, separator, number) %}
    {{ return('split_part(' ~ text ~ ', ' ~ tieout._literal(separator) ~ ', ' ~ number ~ ')') }}
{% endmacro %}

{% macro default__tieout_engine_version() %}{{ return('version()') }}{% endmacro %}

{% macro default__tieout_beside(relation) %}{{ return(relation.render()) }}{% endmacro %}

{% macro default__tieout_json_string(text) %}
    {{ return(tieout._cast('to_json(' ~ tieout._cast(text, 'text') ~ ')', 'text')) }}
{% endmacro %}

{% macro default__tieout_materialized() %}{{ return('as materialized') }}{% endmacro %}

{% macro default__tieout_days_between(start, end) %}{{ return('(' ~ end ~ ' - ' ~ start ~ ')') }}{% endmacro %}

{% macro default__tieout_word_run(text, start, count) %}
    {{ return('array_to_string((string_to_array(' ~ text ~ ", ' '))[(" ~ start ~ '):(' ~ start ~ ' + ' ~ count
        ~ " - 1)], ' ')") }}
{% endmacro %}

{% macro default__tieout_prepare_session() %}{% endmacro %}

{% macro default__tieout_copies_plans() %}{{ return(false) }}{% endmacro %}
