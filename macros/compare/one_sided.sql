{% macro left_only(compared=none) %}
    {{- return(tieout._one_sided(compared, 'left')) -}}
{% endmacro %}


{% macro right_only(compared=none) %}
    {{- return(tieout._one_sided(compared, 'right')) -}}
{% endmacro %}


{% macro _one_sided(compared, side) %}
    {%- do tieout._configure(side ~ '_only') -%}
    {%- call(spec) tieout._when_built(tieout._spec_of, compared) -%}
    {%- do tieout._prepare_session() -%}
select
    {%- for column in tieout._row_columns(spec, side) %}
    {{ tieout._aliased(tieout._stored(column, side), column[side].name) }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ compared }}
where _{{ side }}_outcome = '{{ side }}_only'
    {%- endcall -%}
{%- endmacro %}
