{# Each expression's default: standard SQL, or a function that nearly all warehouses have. #}

{% macro default__tieout_is_in_catalog(relation) %}{{ return(tieout._describe(relation) | length > 0) }}{% endmacro %}

{% macro default__tieout_identifier(name) %}"{{ name | replace('"', '""') }}"{% endmacro %}

{# Invisible characters are spelt out, for the people who read the compiled SQL. #}
{% macro default__tieout_literal(text) %}
    {% set text, parts = text | string, [] %}
    {% if text.isprintable() %}
        {{ return("'" ~ text | replace("'", "''") ~ "'") }}
    {% endif %}
    {% for part in modules.re.split('([\\x00-\\x1f\\xa0])', text) %}
        {% do parts.append("'" ~ part | replace("'", "''") ~ "'" if loop.index is odd
            else 'chr(' ~ part.encode('latin-1')[0] ~ ')') if part %}
    {% endfor %}
    {{ return('(' ~ parts | join(' || ') ~ ')' if parts[1:] else parts[0]) }}
{% endmacro %}

{% macro default__tieout_max_precision() %}{{ return(38) }}{% endmacro %}

{% macro default__tieout_decimal_text(number, type) %}{{ tieout._to_text(number) }}{% endmacro %}

{% macro default__tieout_hex(bytes) %}lower(hex({{ bytes }})){% endmacro %}

{% macro default__tieout_joins(one, other) %}{{ one }} is not distinct from {{ other }}{% endmacro %}

{% macro default__tieout_groupable(value, type) %}{{ value }}{% endmacro %}

{% macro default__tieout_lower_case(text) %}lower({{ text }}){% endmacro %}

{# DuckDB's spelling: 5.0, 1e-05, 1.5e+16, nan, inf. #}
{% macro default__tieout_float_text(number) %}
    {% set text = tieout._to_text(number) %}
    {{ return(tieout._respelt_float(
        '{0} = 0 or (abs({0}) >= 1e-4 and abs({0}) < 1e16)'.format(number), text,
        [('e(\\d)', 'e+\\1'), ('e([-+])(\\d)$', 'e\\1#\\2'), ('#', '0')]
    )) }}
{% endmacro %}

{# A float's `text` in plain digits where it `is_plain`, and otherwise with these replacements in its exponent. #}
{% macro _respelt_float(is_plain, text, replacements) %}
    {% set digits = tieout._as_text(tieout._cast(text, 'decimal(37,21)'), tieout._decimal(37, 21)) %}
    {% set scientific = namespace(text="replace(replace(lower(" ~ text ~ "), 'infinity', 'inf'), '.0e', 'e')") %}
    {% for regex, replacement in replacements %}
        {% set scientific.text = tieout._replace_all(scientific.text, regex, replacement) %}
    {% endfor %}
    {{ return(tieout._case([(is_plain, tieout._replace_all(digits, '(\\.\\d|[1-9])0+$', '\\1'))],
        scientific.text, none)) }}
{% endmacro %}

{% macro default__tieout_md5(text) %}md5({{ text }}){% endmacro %}

{% macro default__tieout_split_part(text, separator, number) -%}
    split_part({{ text }}, {{ tieout._literal(separator) }}, {{ number }})
{%- endmacro %}

{% macro default__tieout_engine_version() %}version(){% endmacro %}

{% macro default__tieout_days_between(start, end) %}({{ end }} - {{ start }}){% endmacro %}

{% macro default__tieout_prepare_session() %}{% endmacro %}

{% macro default__tieout_copies_plans() %}{{ return(false) }}{% endmacro %}

{% macro default__tieout_try_cast(text, type) %}try_{{ tieout._cast(text, type) }}{% endmacro %}

{# On Spark, for one, the cast drops a column's collation. #}
{% macro default__tieout_exact(value, type) -%}
    {{ tieout._to_text(value) if type.family == 'text' else value }}
{%- endmacro %}

{% macro default__tieout_describe(relation) %}
    {% set columns = adapter.get_columns_in_relation(relation) %}
    {{ return(zip(columns | map(attribute='name'), columns | map(attribute='data_type')) | list) }}
{% endmacro %}

{% macro default__tieout_type_sql(type) %}
    {{ return({'text': 'varchar', 'double': 'double precision', 'float': 'real', 'blob': 'varbinary',
        'timestamptz': 'timestamp with time zone'}.get(type.name, type.name)) }}
{% endmacro %}

{% macro default__tieout_lacks(action, type) %}
    {{ return(target.type ~ '__tieout_lacks does not claim the type ' ~ type.name
        if type.family in ('json', 'uuid', 'other') else none) }}
{% endmacro %}

{% macro default__tieout_from_hex(text) %}
    {% set terms = [] %}
    {% for place in range(15) %}
        {% do terms.append(tieout._cast('position(substr(lpad(' ~ text ~ ", 15, '0'), " ~ (15 - place)
            ~ ", 1) in '123456789abcdef')", 'bigint') ~ ' * ' ~ 16 ** place) %}
    {% endfor %}
    {{ return('(' ~ terms | join(' + ') ~ ')') }}
{% endmacro %}

{% macro default__tieout_json_string(text) %}
    {% set array = tieout._cast('json_array(' ~ tieout._cast(text, 'text') ~ ')', 'text') %}
    {{ return(tieout._when(text ~ ' is not null', 'substr(' ~ array ~ ', 2, length(' ~ array ~ ') - 2)')) }}
{% endmacro %}

{% macro default__tieout_utc_clock(instant, type) -%}
    cast(({{ instant }}) at time zone 'UTC' as {{ tieout._type_sql(tieout._type('timestamp')) }})
{%- endmacro %}

{% macro default__tieout_instant(utc_clock) -%}
    {{ tieout._cast(tieout._to_text(utc_clock) ~ " || '+00:00'", 'timestamptz') }}
{%- endmacro %}

{% macro default__tieout_cte_as(use) %}as{% endmacro %}

{% macro default__tieout_unique_id() %}row_number() over (){% endmacro %}

{% macro default__tieout_joined_in_order(text, separator) -%}
    listagg({{ text }}, {{ tieout._literal(separator) }}) within group (order by {{ text }})
{%- endmacro %}

{% macro default__tieout_holds_up_views(table) %}{{ return(false) }}{% endmacro %}

{% macro default__tieout_plain_text(value, type) %}{{ tieout._to_text(value) }}{% endmacro %}

{% macro default__tieout_repeats_work() %}{{ return(false) }}{% endmacro %}

{% macro default__tieout_emptying(table) %}truncate table {{ table }}{% endmacro %}

{% macro default__tieout_copied(rows, count, name) -%}
select
        *,
        {{ tieout._count_up_to(count) }} as {{ name }}
    from {{ rows }}{{ ' as originals' if rows.startswith('(') }}
{%- endmacro %}

{# These have no standard spelling. #}

{% macro default__tieout_matches(text, regex) %}{{ tieout._unsupplied('matches') }}{% endmacro %}

{% macro default__tieout_replace_all(text, regex, replacement='') %}
    {{ tieout._unsupplied('replace_all') }}
{% endmacro %}

{% macro default__tieout_sha256(text) %}{{ tieout._unsupplied('sha256') }}{% endmacro %}

{% macro default__tieout_sorted_json(text) %}{{ tieout._unsupplied('sorted_json') }}{% endmacro %}

{% macro default__tieout_word_run(text, start, count) %}{{ tieout._unsupplied('word_run') }}{% endmacro %}

{% macro default__tieout_rezone(clock, from_zone, to_zone) %}{{ tieout._unsupplied('rezone') }}{% endmacro %}

{% macro default__tieout_seconds(value, type) %}{{ tieout._unsupplied('seconds') }}{% endmacro %}

{% macro default__tieout_count_up_to(count) %}{{ tieout._unsupplied('count_up_to') }}{% endmacro %}
