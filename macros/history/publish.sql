{# Has the plugin copy the results to a file of their own. It comes last in a run, so a failure costs no history. #}
{% macro _publish(ran) %}
    {% if not tieout._value_of("select count(*) from duckdb_functions() where function_name = '_tieout_publish'") %}
        {{ return('') }}
    {% endif %}
    {% set contents = none if var('tieout_publish', true) | string | lower in ('false', 'no', 'off', '0') else {
        'tables': tieout._published_tables(ran),
        'schema': target.schema,
        'views': {'tieout_status': tieout._status_sql(), 'tieout_rates': tieout._rates_sql()},
    } %}
    {% for warning in fromjson(tieout._value_of('select _tieout_publish(' ~ tieout._literal(tojson(contents)) ~ ')')) %}
        {% do exceptions.warn('tieout: ' ~ warning) %}
    {% endfor %}
{% endmacro %}


{# A table that tieout_status does not follow, such as `gaps`, could not be told from a stale one. It goes in only if fresh. #}
{% macro _published_tables(ran) %}
    {% set followed = run_query('select model from ' ~ tieout._history('tieout_status')).rows | map('first') | list %}
    {% set private = {'dispositions': ['_inputs'], 'stage_ledger': ['_stage'],
        'breaks': ['_content', '_open_fields', '_run_id']} %}
    {% set tables = [] %}
    {% for table in ('tieout_builds', 'tieout_runs') %}
        {% do tables.append([target.database, target.schema, table, []]) %}
    {% endfor %}
    {% for node in tieout._tieout_models() if node.config.meta.tieout.kind not in ('normalize', 'payouts', 'compare', 'match')
        and (node.name in followed or tieout._status(ran, node) == 'success') %}
        {% do tables.append([node.database, node.schema, node.alias,
            private.get(node.config.meta.tieout.kind, []) + tieout._secret_columns(node)]) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}
