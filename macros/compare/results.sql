{# A model of this kind below a compare model: the body of the `call`, given that model's spec. #}
{% macro _result(kind, compared) %}
    {% do tieout._configure(kind) %}
    {% do tieout._prepare_session() if execute %}
    {{ return(tieout._when_built(tieout._spec_of, compared, caller=caller)) }}
{% endmacro %}


{% macro left_only(compared=none) %}
    {{ return(tieout._one_sided(compared, 'left')) }}
{% endmacro %}


{% macro right_only(compared=none) %}
    {{ return(tieout._one_sided(compared, 'right')) }}
{% endmacro %}


{% macro _one_sided(compared, side) %}
    {%- call(spec) tieout._result(side ~ '_only', compared) -%}
select
    {%- for column in tieout._row_columns(spec, side) %}
    {{ tieout._aliased(tieout._stored(column, side), column[side].name) }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ compared }}
where _{{ side }}_outcome = '{{ side }}_only'
    {%- endcall -%}
{% endmacro %}


{% macro set_aside(compared=none) %}
    {%- call(spec) tieout._result('set_aside', compared) -%}
    {%- for side in ('left', 'right') -%}
select
    '{{ side }}' as _side,
    _{{ side }}_outcome as _outcome,
    _{{ side }}_reason as _reason,
    case
        when _{{ side }}_reason = 'unlike_currencies' then _{{ side }}_detail
        else {{ tieout._without_currency_notes('_' ~ side ~ '_detail') }}
    end as _detail
        {%- for column in spec.columns %},
            {%- set stored = tieout._stored(column, side) %}
    {{ 'null' if not column[side] else stored if column.sensitive else tieout._common(column, side, stored)
        }} as {{ tieout._identifier(column.name) }}
        {%- endfor %}
from {{ compared }}
where _{{ side }}_outcome in {{ tieout._set_aside_outcomes() }}
{{- '\n\nunion all\n\n' if loop.first }}
    {%- endfor -%}
    {%- endcall -%}
{% endmacro %}


{% macro _set_aside_outcomes() -%}
('dropped', 'rejected', 'null_key', 'held', 'duplicate_key', 'failed_check')
{%- endmacro %}
