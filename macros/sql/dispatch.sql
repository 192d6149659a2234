{# All that differs between warehouses, as small expressions. Each engine's file holds its own
   versions, and standard.sql the defaults. docs/engines.md is their contract with other adapters. #}

{# Text that has the engine's version in it. #}
{% macro _engine_version() %}{{ return(tieout._dispatch('_engine_version')()) }}{% endmacro %}

{% macro _is_in_catalog(relation) %}{{ return(tieout._dispatch('_is_in_catalog')(relation)) }}{% endmacro %}

{# A relation's columns as (name, type's spelling); an empty list where it does not exist. #}
{% macro _describe(relation) %}{{ return(tieout._dispatch('_describe')(relation)) }}{% endmacro %}

{# Whether a view stands in the way of dropping this table. #}
{% macro _holds_up_views(table) %}{{ return(tieout._dispatch('_holds_up_views')(table)) }}{% endmacro %}

{# Names, literals and types #}

{% macro _identifier(name) %}{{ return(tieout._dispatch('_identifier')(name)) }}{% endmacro %}

{% macro _literal(text) %}{{ return(tieout._dispatch('_literal')(text)) }}{% endmacro %}

{% macro _type_sql(type) %}{{ return(tieout._dispatch('_type_sql')(type)) }}{% endmacro %}

{% macro _max_precision() %}{{ return(tieout._dispatch('_max_precision')()) }}{% endmacro %}

{# Why the engine cannot `read` this type from text or `compare` it exactly; none if it can. #}
{% macro _lacks(action, type) %}{{ return(tieout._dispatch('_lacks')(action, type)) }}{% endmacro %}

{# Text that is well formed for the type, as a value; NULL where it is out of range or no real date. #}
{% macro _try_cast(text, type) %}{{ return(tieout._dispatch('_try_cast')(text, type)) }}{% endmacro %}

{% macro _float_text(number) %}{{ return(tieout._dispatch('_float_text')(number)) }}{% endmacro %}

{% macro _decimal_text(number, type) %}{{ return(tieout._dispatch('_decimal_text')(number, type)) }}{% endmacro %}

{% macro _hex(bytes) %}{{ return(tieout._dispatch('_hex')(bytes)) }}{% endmacro %}

{# Up to 15 hexadecimal digits, as a bigint. #}
{% macro _from_hex(text) %}{{ return(tieout._dispatch('_from_hex')(text)) }}{% endmacro %}

{# Of the text's UTF-8, in hexadecimal. #}
{% macro _sha256(text) %}{{ return(tieout._dispatch('_sha256')(text)) }}{% endmacro %}

{% macro _md5(text) %}{{ return(tieout._dispatch('_md5')(text)) }}{% endmacro %}

{# The nth part of a text, from 1; empty if there are fewer. #}
{% macro _split_part(text, separator, number) %}
    {{ return(tieout._dispatch('_split_part')(text, separator, number)) }}
{% endmacro %}

{# Text as a JSON string, and NULL as NULL. #}
{% macro _json_string(text) %}{{ return(tieout._dispatch('_json_string')(text)) }}{% endmacro %}

{# Equality #}

{# Null-safe equality in a form that the engine can hash in a full join. #}
{% macro _joins(one, other) %}{{ return(tieout._dispatch('_joins')(one, other)) }}{% endmacro %}

{# A value whose equality is exact: free of collations, padding and the like. #}
{% macro _exact(value, type) %}{{ return(tieout._dispatch('_exact')(value, type)) }}{% endmacro %}

{# A value in a form that `group by` accepts. #}
{% macro _groupable(value, type) %}{{ return(tieout._dispatch('_groupable')(value, type)) }}{% endmacro %}

{# JSON text with its keys sorted and its white space gone. #}
{% macro _sorted_json(text) %}{{ return(tieout._dispatch('_sorted_json')(text)) }}{% endmacro %}

{% macro _lower_case(text) %}{{ return(tieout._dispatch('_lower_case')(text)) }}{% endmacro %}

{# Regular expressions, in the syntax that RE2 and Java share #}

{% macro _matches(text, regex) %}{{ return(tieout._dispatch('_matches')(text, regex)) }}{% endmacro %}

{% macro _replace_all(text, regex, replacement='') %}
    {{ return(tieout._dispatch('_replace_all')(text, regex, replacement)) }}
{% endmacro %}

{# So many of a text's words, from the nth; fewer at its end. #}
{% macro _word_run(text, start, count) %}{{ return(tieout._dispatch('_word_run')(text, start, count)) }}{% endmacro %}

{# Time. A clock is a timestamp with no zone; an instant has one. #}

{% macro _utc_clock(instant, type) %}{{ return(tieout._dispatch('_utc_clock')(instant, type)) }}{% endmacro %}

{% macro _instant(utc_clock) %}{{ return(tieout._dispatch('_instant')(utc_clock)) }}{% endmacro %}

{% macro _rezone(clock, from_zone, to_zone) %}
    {{ return(tieout._dispatch('_rezone')(clock, from_zone, to_zone)) }}
{% endmacro %}

{# Exact seconds since 1970, or since midnight for a time of day. #}
{% macro _seconds(value, type) %}{{ return(tieout._dispatch('_seconds')(value, type)) }}{% endmacro %}

{% macro _days_between(start, end) %}{{ return(tieout._dispatch('_days_between')(start, end)) }}{% endmacro %}

{# Query shape #}

{# Sets up the connection of one node, for the query that it is about to run. #}
{% macro _prepare_session() %}{{ return(tieout._dispatch('_prepare_session')()) }}{% endmacro %}

{# Whether the engine plans a CTE afresh for each use, however it is declared. #}
{% macro _copies_plans() %}{{ return(tieout._dispatch('_copies_plans')()) }}{% endmacro %}

{% macro _unique_id() %}{{ return(tieout._dispatch('_unique_id')()) }}{% endmacro %}

{# In a select list: makes that many rows, numbered from 1. #}
{% macro _count_up_to(count) %}{{ return(tieout._dispatch('_count_up_to')(count)) }}{% endmacro %}

{# An aggregate: the texts in order, with a separator. #}
{% macro _joined_in_order(text, separator) %}
    {{ return(tieout._dispatch('_joined_in_order')(text, separator)) }}
{% endmacro %}

{# What stands between a CTE's name and its bracket, for one of the three uses below. #}
{% macro _cte_as(use) %}{{ return(tieout._dispatch('_cte_as')(use)) }}{% endmacro %}

{# Has a CTE read afresh at each use, so that each use reads only the columns it needs. #}
{% macro _inlined() %}{{ return(tieout._cte_as('inlined')) }}{% endmacro %}

{# Has a CTE's filter applied before anything that reads it, such as a cast that other rows would fail. #}
{% macro _materialized() %}{{ return(tieout._cte_as('materialized')) }}{% endmacro %}

{# Has a CTE's expressions worked out once, not pasted into every place that uses them. #}
{% macro _stepwise() %}{{ return(tieout._cte_as('stepwise')) }}{% endmacro %}

{# Only DuckDB differs in these, so no adapter is asked for them. #}

{# Expressions that are equal wherever these keys are, and perhaps elsewhere. Grouping by a 64-bit number is faster
   and smaller than grouping by a text key. #}
{% macro _fingerprint(keys) %}
    {{ return(['hash(' ~ keys | join(', ') ~ ')'] if target.type == 'duckdb' else keys) }}
{% endmacro %}

{# Readings of the times that only PostgreSQL and DuckDB hold, as they print them: infinities, and on DuckDB the years
   before 1000 and after 9999. #}
{% macro _far_times(text, type, zone) %}
    {% set endless = (tieout._matches('lower(' ~ text ~ ')', '-?infinity'), tieout._cast(text, type)) %}
    {% if target.type != 'duckdb' %}
        {{ return([tieout._case([endless])] if target.type == 'postgres' else []) }}
    {% endif %}
    {% set spelt = tieout._replace_all(text, '^([\\d-]+)(.*) BC$', '\\1 (BC)\\2') %}
    {% set day = '(?:[1-9]\\d{3,6}|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])-\\d\\d-\\d\\d(?: \\(BC\\))?' %}
    {% set time = '(?:[ T]' ~ ('00:00:00' if type.family == 'date' else tieout._iso_time()) ~ ')' %}
    {% set clock = 'try_cast(' ~ spelt ~ (' as date)' if type.family == 'date' else ' as timestamp)') %}
    {% set instant = 'try_cast(' ~ spelt ~ ' as timestamptz)' %}
    {% set is_far = tieout._matches(text, '0.*|\\d{5}.*|.*BC.*') %}
    {% set branches = [(text ~ ' is null', 'null'), endless, ('not ' ~ is_far, 'null')] %}
    {% if type.family != 'date' %}
        {% do branches.append((tieout._matches(spelt, day ~ time ~ '(?:Z|[-+](?:0\\d|1[0-5])(?::[0-5]\\d){0,2})'),
            instant if type.family == 'timestamptz' else tieout._utc_clock(instant, type))) %}
    {% endif %}
    {% if zone or type.family != 'timestamptz' %}
        {% set clock = clock if zone in (none, 'UTC') else 'try(' ~ tieout._rezone(clock, zone, 'UTC') ~ ')' %}
        {% do branches.append((tieout._matches(spelt, day ~ time ~ '?'),
            tieout._instant(clock) if type.family == 'timestamptz' else clock)) %}
    {% endif %}
    {{ return([tieout._case(branches)]) }}
{% endmacro %}

{# How a view names a table of its own schema. A database is named after its file, and the view must work in a copy. #}
{% macro _beside(relation) %}
    {{ return(tieout._identifier(relation.identifier) if target.type == 'duckdb' else relation.render()) }}
{% endmacro %}
