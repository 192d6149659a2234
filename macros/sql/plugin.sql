{# The way from SQL to the Python plugin. #}

{% macro _has_plugin() %}
    {{ return(target.type == 'duckdb' and 'tieout.plugin' in (target.plugins or []) | map(attribute='module')) }}
{% endmacro %}


{% macro _ask_plugin(action, request={}) %}
    {% set asked = tojson(dict(request, invocation=invocation_id,
        project=invocation_args_dict.get('project_dir') or '.')) %}
    {% set answer = fromjson(run_query('select _tieout_plugin(' ~ tieout._literals([action, asked])
        ~ ')').rows[0][0]) %}
    {% do tieout._fail(answer.error) if 'error' in answer %}
    {{ return(answer.result) }}
{% endmacro %}
