{# Small builders that keep the compiled SQL indented. Nothing is indented after the fact, because
   that would also change a line break inside a user's name or literal. #}

{% macro _list(items, depth=2) %}
    {{ return(items | join(',\n' ~ '    ' * depth)) }}
{% endmacro %}


{# `branches` are (condition, result) pairs. With no depth, the expression stays on one line. #}
{% macro _case(branches, otherwise=none, depth=2) %}
    {%- do return(otherwise or tieout._null_text()) if not branches -%}
    {%- set margin = ' ' if depth is none else '\n' ~ '    ' * depth -%}
    {%- set inner = margin if depth is none else margin ~ '    ' -%}
    case
    {%- for condition, result in branches %}{{ inner }}when {{ condition }} then {{ result }}{% endfor -%}
    {{ inner ~ 'else ' ~ otherwise if otherwise is not none }}{{ margin }}end
{%- endmacro %}


{% macro _when(condition, result) %}case when {{ condition }} then {{ result }} end{% endmacro %}


{# False where the condition is NULL. Trino has no `is true`. #}
{% macro _is_true(condition) %}coalesce({{ condition }}, false){% endmacro %}


{# The same for a user's SQL. #}
{% macro _holds(sql) %}
    {{ return(tieout._is_true(tieout._cast(tieout._bracketed(sql), 'boolean'))) }}
{% endmacro %}


{# The first that is not NULL. Trino's coalesce takes two at least. #}
{% macro _first_of(values) %}
    {{ return('coalesce(' ~ values | join(', ') ~ ')' if values[1:] else values[0]) }}
{% endmacro %}


{# The greater of those that are not NULL. On Trino, greatest() is NULL if either is. #}
{% macro _later(one, other) %}coalesce(greatest({{ one }}, {{ other }}), {{ one }}, {{ other }}){% endmacro %}


{# A whole number's quotient, rounded down. On Trino, dividing by 7.0 would round to one place. #}
{% macro _quotient(number, divisor, type='integer') %}
    {{ return(tieout._cast('floor(' ~ number ~ ' / ' ~ divisor ~ 'e0)', type)) }}
{% endmacro %}


{# Each item put into a template at every `@`. #}
{% macro _each(template, items) %}
    {% set filled = [] %}
    {% for item in items %}
        {% do filled.append(template.split('@') | join(item)) %}
    {% endfor %}
    {{ return(filled) }}
{% endmacro %}


{# What a macro returns for each item, which comes before the other arguments. #}
{% macro _map(macro, items) %}
    {% set results = [] %}
    {% for item in items %}
        {% do results.append(macro(item, *varargs)) %}
    {% endfor %}
    {{ return(results) }}
{% endmacro %}


{% macro _identifiers(names, prefix='') %}
    {{ return(tieout._map(tieout._identifier, tieout._each(prefix ~ '@', names) if prefix else names)) }}
{% endmacro %}


{% macro _literals(values) %}
    {{ return(tieout._map(tieout._literal, values) | join(', ')) }}
{% endmacro %}


{% macro _aliased(expression, name) %}
    {% set alias = tieout._identifier(name) %}
    {{ return(expression if expression == alias else expression ~ ' as ' ~ alias) }}
{% endmacro %}


{# A user's SQL in brackets. A closing comment must not swallow the bracket. #}
{% macro _bracketed(sql) %}
    {{ return('(' ~ sql | trim ~ ('\n' if '--' in sql else '') ~ ')') }}
{% endmacro %}


{# A user's SQL with its string literals blanked, for finding the names in it. #}
{% macro _without_literals(sql) %}
    {{ return(modules.re.sub("(\"[^\"]*\"|`[^`]*`)|'[^']*'", '\\1 ', sql)) }}
{% endmacro %}


{% macro _mentions(sql, name) %}
    {% set word = '(?i)(?<!\\w)' ~ modules.re.escape(name) ~ '(?!\\w)' %}
    {{ return(modules.re.search(word, tieout._without_literals(sql).replace('""', '"')) is not none) }}
{% endmacro %}


{% macro _trim(text) %}trim(both {{ tieout._literal(' \t\n\r\u00a0') }} from {{ text }}){% endmacro %}


{# A number as a plain decimal literal, or none. 1e-07 would be a double in SQL, and so inexact. #}
{% macro _decimal_literal(number) %}
    {% set parts = modules.re.fullmatch('(\\d+)(?:\\.(\\d+))?(?:[eE]([-+]?\\d{1,2}))?', number | string) %}
    {% if parts is none %}
        {{ return(none) }}
    {% endif %}
    {% set point = parts.group(1) | length + (parts.group(3) or 0) | int %}
    {% set digits = '0' * (1 - point) ~ parts.group(1) ~ (parts.group(2) or '') %}
    {% set point = [point, 1] | max %}
    {% set digits = digits.ljust(point, '0') %}
    {{ return((digits[:point] ~ '.' ~ digits[point:].rstrip('0')).rstrip('.')) }}
{% endmacro %}


{# Terms joined in bracketed runs, because engines limit how deep an expression may nest. #}
{% macro _in_runs(terms, operator) %}
    {{ return(tieout._each('(@)', terms | batch(40) | map('join', operator)) | join(operator)) }}
{% endmacro %}


{% macro _numbered_names(prefix, items) %}
    {{ return(tieout._each(prefix ~ '@', range(1, items | length + 1) | map('string'))) }}
{% endmacro %}


{% macro _named(expressions, names) %}
    {% set items = [] %}
    {% for expression in expressions %}
        {% set name = names[loop.index0] %}
        {% set has_name = modules.re.sub('^\\w+\\.', '', expression | string) == name %}
        {% do items.append(expression if has_name else expression ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return(items) }}
{% endmacro %}


{% macro _all_join(ones, others, may_be_null=true) %}
    {% set conditions = [] %}
    {% for one in ones %}
        {% do conditions.append(tieout._joins(one, others[loop.index0]) if may_be_null
            else one ~ ' = ' ~ others[loop.index0]) %}
    {% endfor %}
    {{ return(conditions) }}
{% endmacro %}


{# A query for these records as text. `columns` has each column's key in them. #}
{% macro _literal_rows(records, columns) -%}
    {%- for record in records or [{}] -%}
select
        {%- for name, key in columns.items() %}
    {{ tieout._typed_literal(record.get(key), 'text') }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
        {{- '\nunion all\n' if not loop.last else '\nwhere false' if not records }}
    {%- endfor %}
{%- endmacro %}
