{% macro schema_diffs(compared=none) %}
    {%- set spec = tieout._result_spec('schema_diffs', compared) -%}
    {{- return(tieout._schema_rows(spec) if spec else tieout._not_built()) -}}
{% endmacro %}


{% macro _schema_rows(spec) %}
    {{- return(tieout._literal_rows(tieout._schema_findings(spec),
        {'column_name': 'name', 'finding': 'finding', 'left_type': 'left', 'right_type': 'right'})) -}}
{% endmacro %}
