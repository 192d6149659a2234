{# Whether this role may make or replace the table. An engine that cannot be asked is taken to allow it. #}
{% macro _may_write(relation) %}
    {% set query %}
        {%- if target.type == 'duckdb' %}
        select not bool_or(readonly) from duckdb_databases()
        where database_name = {{ tieout._literal(relation.database) }}
        {%- elif target.type == 'postgres' %}
        select
            current_setting('transaction_read_only') = 'off'
            and coalesce(has_schema_privilege(s.oid, 'create'), has_database_privilege(current_database(), 'create'))
            and coalesce(pg_has_role(t.relowner, 'usage'), true)
        from parse_ident({{ tieout._literal(relation.render()) }}) as place
        left join pg_namespace as s on s.nspname = place[2]
        left join pg_class as t on t.relnamespace = s.oid and t.relname = place[3]
        {%- endif %}
    {%- endset %}
    {{ return(not query or tieout._value_of(query)) }}
{% endmacro %}
