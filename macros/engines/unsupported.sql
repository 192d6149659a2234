{# dbt resolves every dispatch while it parses. These let a project on any other adapter do that. #}

{% macro default___describe(relation) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___type_sql(type) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___lacks(action, type) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___try_cast(text, type) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___exact(value, type) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___sorted_json(text) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___matches(text, regex) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___replace_all(text, regex, replacement) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___utc_clock(instant, type) %}{% do tieout._check_engine() %}{% endmacro %}

{% macro default___seconds(value, type) %}{% do tieout._check_engine() %}{% endmacro %}
