{% macro left_only(compared=none) %}
    {{- return(tieout._one_sided(compared, 'left')) -}}
{% endmacro %}


{% macro right_only(compared=none) %}
    {{- return(tieout._one_sided(compared, 'right')) -}}
{% endmacro %}


{% macro _one_sided(compared, side) %}
    {%- set spec = tieout._result_spec(side ~ '_only', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set items = [] -%}
    {%- for column in tieout._row_columns(spec, side) -%}
        {%- do items.append(tieout._aliased(tieout._stored(column, side), column[side].name)) -%}
    {%- endfor -%}

select
    {{ tieout._list(items, 1) }}
from {{ compared }}
where _{{ side }}_outcome = '{{ side }}_only'
{%- endmacro %}
