{# The results file, which the plugin writes beside a DuckDB warehouse. #}

{# A table that tieout_status does not follow, such as `gaps`, could not be told from a stale one. It goes in only if
   fresh. #}
{% macro _publish(ran) %}
    {% set followed = run_query('select model from ' ~ tieout._history('tieout_status')).rows | map('first') | list %}
    {% set tables = [] %}
    {% for node in tieout._tieout_models() if node.config.meta.tieout.kind not in ('normalize', 'rollup', 'payouts',
        'compare', 'match') and (node.name in followed or tieout._status(ran, node) == 'success') %}
        {% do tables.append([node.database, node.schema, node.alias,
            tieout._private_columns(node.config.meta.tieout.kind) + tieout._secret_columns(node)]) %}
    {% endfor %}
    {% do tieout._send_contents('_tieout_publish', tables) %}
{% endmacro %}


{# Tells the plugin that the history now answers for this command. It renews the history in the results file, so that
   there too a build which never ends leaves no old verdict standing. #}
{% macro _take_over(checks) %}
    {% do tieout._send_contents('_tieout_take_over', [] if checks and not tieout._is_rehearsal() else none) %}
{% endmacro %}


{# A warehouse in memory lacks the function. #}
{% macro _send_contents(function, tables) %}
    {% set functions = "select string_agg(function_name) from duckdb_functions() where function_name like '%tieout%'" %}
    {% if tieout._has_plugin() and function in tieout._once('plugin', 'functions', tieout._value_of, functions) %}
        {% set is_off = var('tieout_publish', true) | string | lower in ('false', 'no', 'off', '0') %}
        {% set contents = none if is_off or tables is none else {
            'tables': [[target.database, target.schema, 'tieout_builds', []],
                [target.database, target.schema, 'tieout_runs', []]] + tables,
            'schema': target.schema,
            'views': tieout._history_views(),
        } %}
        {% set query = 'select ' ~ function ~ '(' ~ tieout._literal(tojson(contents)) ~ ')' %}
        {% do tieout._warn(fromjson(tieout._value_of(query))) %}
    {% endif %}
{% endmacro %}


{% macro _warn(warnings) %}
    {% do tieout._map(exceptions.warn, tieout._each('tieout: @', warnings)) %}
{% endmacro %}


{# What a result table keeps only for the models below it. #}
{% macro _private_columns(kind) %}
    {{ return({'dispositions': ['_inputs'], 'stage_ledger': ['_stage'],
        'breaks': ['_content', '_open_fields', '_faults', '_run_id']}.get(kind, [])) }}
{% endmacro %}
