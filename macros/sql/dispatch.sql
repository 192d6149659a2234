{# All that differs between warehouses, as small expressions. macros/engines has each engine's versions and the
   defaults. The manual says what each must do, as that is their contract with other adapters. #}

{# The catalog. Every model and test asks it before it writes any SQL, so here an untested engine is turned away. #}

{% macro _is_in_catalog(relation) %}
    {% do tieout._admit() %}
    {{ return(adapter.dispatch('tieout_is_in_catalog', 'tieout')(relation)) }}
{% endmacro %}

{# A relation's columns as (name, type's spelling); an empty list where it does not exist. #}
{% macro _describe(relation) %}
    {% do tieout._admit() %}
    {{ return(adapter.dispatch('tieout_describe', 'tieout')(relation)) }}
{% endmacro %}

{# Whether a view stands in the way of dropping this table. #}
{% macro _holds_up_views(table) %}{{ return(adapter.dispatch('tieout_holds_up_views', 'tieout')(table)) }}{% endmacro %}

{# Text that has the engine's version in it. #}
{% macro _engine_version() %}{{ return(adapter.dispatch('tieout_engine_version', 'tieout')()) }}{% endmacro %}

{# The statement that removes all of a table's rows. #}
{% macro _emptying(table) %}{{ return(adapter.dispatch('tieout_emptying', 'tieout')(table)) }}{% endmacro %}

{# Names, literals and types. A build asks for these three by the thousand, and in a project with no macros of its own
   each dispatch makes dbt build an exception, so their answers are kept. #}

{% macro _identifier(name) %}
    {% set known, key = tieout._shared_memory(), ('identifier', name) %}
    {{ return(known.get(key) or known.setdefault(key, adapter.dispatch('tieout_identifier', 'tieout')(name))) }}
{% endmacro %}

{% macro _literal(text) %}
    {% set known, key = tieout._shared_memory(), ('literal', text | string) %}
    {{ return(known.get(key) or known.setdefault(key, adapter.dispatch('tieout_literal', 'tieout')(text))) }}
{% endmacro %}

{% macro _type_sql(type) %}
    {% set known, key = tieout._shared_memory(), ('type', type | string) %}
    {{ return(known.get(key) or known.setdefault(key, adapter.dispatch('tieout_type_sql', 'tieout')(type))) }}
{% endmacro %}

{% macro _max_precision() %}{{ return(adapter.dispatch('tieout_max_precision', 'tieout')()) }}{% endmacro %}

{# Why the engine cannot `read` this type from text or `compare` it exactly; none if it can. #}
{% macro _lacks(action, type) %}{{ return(adapter.dispatch('tieout_lacks', 'tieout')(action, type)) }}{% endmacro %}

{# Text that is well formed for the type, as a value; NULL where it is out of range or no real date. #}
{% macro _try_cast(text, type) %}{{ return(adapter.dispatch('tieout_try_cast', 'tieout')(text, type)) }}{% endmacro %}

{# A value as the engine's own text, with nothing lost and no zeros after a time's last digit. #}
{% macro _plain_text(value, type) %}
    {{ return(adapter.dispatch('tieout_plain_text', 'tieout')(value, type)) }}
{% endmacro %}

{% macro _float_text(number) %}{{ return(adapter.dispatch('tieout_float_text', 'tieout')(number)) }}{% endmacro %}

{% macro _decimal_text(number, type) %}
    {{ return(adapter.dispatch('tieout_decimal_text', 'tieout')(number, type)) }}
{% endmacro %}

{% macro _hex(bytes) %}{{ return(adapter.dispatch('tieout_hex', 'tieout')(bytes)) }}{% endmacro %}

{# Up to 15 hexadecimal digits, as a bigint. #}
{% macro _from_hex(text) %}{{ return(adapter.dispatch('tieout_from_hex', 'tieout')(text)) }}{% endmacro %}

{# Of the text's UTF-8, in hexadecimal. #}
{% macro _sha256(text) %}{{ return(adapter.dispatch('tieout_sha256', 'tieout')(text)) }}{% endmacro %}

{% macro _md5(text) %}{{ return(adapter.dispatch('tieout_md5', 'tieout')(text)) }}{% endmacro %}

{# The nth part of a text, from 1; empty if there are fewer. #}
{% macro _split_part(text, separator, number) %}
    {{ return(adapter.dispatch('tieout_split_part', 'tieout')(text, separator, number)) }}
{% endmacro %}

{# Text as a JSON string, and NULL as NULL. #}
{% macro _json_string(text) %}{{ return(adapter.dispatch('tieout_json_string', 'tieout')(text)) }}{% endmacro %}

{# Equality #}

{# Null-safe equality in a form that the engine can hash in a full join. #}
{% macro _joins(one, other) %}{{ return(adapter.dispatch('tieout_joins', 'tieout')(one, other)) }}{% endmacro %}

{# A value whose equality is exact: free of collations, padding and the like. #}
{% macro _exact(value, type) %}{{ return(adapter.dispatch('tieout_exact', 'tieout')(value, type)) }}{% endmacro %}

{# A value in a form that `group by` accepts. #}
{% macro _groupable(value, type) %}
    {{ return(adapter.dispatch('tieout_groupable', 'tieout')(value, type)) }}
{% endmacro %}

{# JSON text with its keys sorted and its white space gone. #}
{% macro _sorted_json(text) %}{{ return(adapter.dispatch('tieout_sorted_json', 'tieout')(text)) }}{% endmacro %}

{% macro _lower_case(text) %}{{ return(adapter.dispatch('tieout_lower_case', 'tieout')(text)) }}{% endmacro %}

{# Regular expressions, in the syntax that RE2 and Java share #}

{% macro _matches(text, regex) %}{{ return(adapter.dispatch('tieout_matches', 'tieout')(text, regex)) }}{% endmacro %}

{% macro _replace_all(text, regex, replacement='') %}
    {{ return(adapter.dispatch('tieout_replace_all', 'tieout')(text, regex, replacement)) }}
{% endmacro %}

{# So many of a text's words, from the nth; fewer at its end. #}
{% macro _word_run(text, start, count) %}
    {{ return(adapter.dispatch('tieout_word_run', 'tieout')(text, start, count)) }}
{% endmacro %}

{# Time. A clock is a timestamp with no zone; an instant has one. #}

{% macro _utc_clock(instant, type) %}
    {{ return(adapter.dispatch('tieout_utc_clock', 'tieout')(instant, type)) }}
{% endmacro %}

{% macro _instant(utc_clock) %}{{ return(adapter.dispatch('tieout_instant', 'tieout')(utc_clock)) }}{% endmacro %}

{% macro _rezone(clock, from_zone, to_zone) %}
    {{ return(adapter.dispatch('tieout_rezone', 'tieout')(clock, from_zone, to_zone)) }}
{% endmacro %}

{# Exact seconds since 1970, or since midnight for a time of day. #}
{% macro _seconds(value, type) %}{{ return(adapter.dispatch('tieout_seconds', 'tieout')(value, type)) }}{% endmacro %}

{% macro _days_between(start, end) %}
    {{ return(adapter.dispatch('tieout_days_between', 'tieout')(start, end)) }}
{% endmacro %}

{# Query shape #}

{# Sets up the connection of one node, for the query that it is about to run. #}
{% macro _prepare_session() %}{{ return(adapter.dispatch('tieout_prepare_session', 'tieout')()) }}{% endmacro %}

{# Whether the engine plans a CTE afresh for each use, however it is declared. #}
{% macro _copies_plans() %}{{ return(adapter.dispatch('tieout_copies_plans', 'tieout')()) }}{% endmacro %}

{# Whether it also runs it afresh, so that a CTE which is read often must become a table. #}
{% macro _repeats_work() %}{{ return(adapter.dispatch('tieout_repeats_work', 'tieout')()) }}{% endmacro %}

{% macro _unique_id() %}{{ return(adapter.dispatch('tieout_unique_id', 'tieout')()) }}{% endmacro %}

{# In a select list: makes that many rows, numbered from 1. #}
{% macro _count_up_to(count) %}{{ return(adapter.dispatch('tieout_count_up_to', 'tieout')(count)) }}{% endmacro %}

{# A query for each of `rows` so many times, numbered from 1 in the column `name`. `rows` is a CTE's name, or a query in
   brackets, and `count` may name its columns. #}
{% macro _copied(rows, count, name) %}
    {{ return(adapter.dispatch('tieout_copied', 'tieout')(rows, count, name)) }}
{% endmacro %}

{# An aggregate: the texts in order, with a separator. #}
{% macro _joined_in_order(text, separator) %}
    {{ return(adapter.dispatch('tieout_joined_in_order', 'tieout')(text, separator)) }}
{% endmacro %}

{# What stands between a CTE's name and its bracket, for one of the three uses below. #}
{% macro _cte_as(use) %}{{ return(adapter.dispatch('tieout_cte_as', 'tieout')(use)) }}{% endmacro %}

{# Has a CTE read afresh at each use, so that each use reads only the columns it needs. #}
{% macro _inlined() %}{{ return(tieout._cte_as('inlined')) }}{% endmacro %}

{# Has a CTE's filter applied before anything that reads it, such as a cast that other rows would fail. #}
{% macro _materialized() %}{{ return(tieout._cte_as('materialized')) }}{% endmacro %}

{# Has a CTE's expressions worked out once, not pasted into every place that uses them. #}
{% macro _stepwise() %}{{ return(tieout._cte_as('stepwise')) }}{% endmacro %}

{# Only DuckDB differs in these, so no adapter is asked for them. #}

{# Expressions that are equal wherever these keys are, and perhaps elsewhere. Sorting a 64-bit number is faster
   than grouping by it, or by a text key. #}
{% macro _fingerprint(keys) %}
    {{ return(['hash(' ~ keys | join(', ') ~ ')'] if target.type == 'duckdb' else keys) }}
{% endmacro %}

{# How a view names a table of its own schema. A database is named after its file, and the view must work in a copy. #}
{% macro _beside(relation) %}
    {{ return(tieout._identifier(relation.identifier) if target.type == 'duckdb' else relation.render()) }}
{% endmacro %}
