{% macro _history(name) %}
    {{ return(api.Relation.create(database=target.database or none, identifier=name,
        schema=tieout._scratch().get('schema', target.schema))) }}
{% endmacro %}


{# A hook's write reports success, and is lost, unless it is committed. #}
{% macro _write(sql) %}
    {% call statement('tieout_history', auto_begin=true) %}{{ sql }}{% endcall %}
    {% do adapter.commit() %}
{% endmacro %}


{% macro _value_of(query) %}
    {% set rows = run_query(query).rows %}
    {{ return(rows[0][0] if rows else none) }}
{% endmacro %}


{% macro _is_building() %}
    {{ return(flags.WHICH in ('run', 'build', 'retry') or 'this' in tieout._scratch()) }}
{% endmacro %}


{# A comment for a later step of this command to find in the SQL. No user's text can be taken for it. #}
{% macro _mark(words) %}
    {{ return('/* ' ~ invocation_id ~ ' ' ~ words ~ ' */') }}
{% endmacro %}
