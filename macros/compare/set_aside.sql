{% macro set_aside(compared=none) %}
    {%- set spec = tieout._result_spec('set_aside', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

    {%- for side in ('left', 'right') -%}
        {%- set items, detail = [], '_' ~ side ~ '_detail' -%}
        {%- for column in spec.columns -%}
            {%- do items.append(tieout._aliased(tieout._in_either_row(column, side), column.name)) -%}
        {%- endfor -%}
select
    '{{ side }}' as _side,
    _{{ side }}_outcome as _outcome,
    _{{ side }}_reason as _reason,
    {{ tieout._case([('_' ~ side ~ "_reason = 'unlike_currencies'", detail)], tieout._without_currency_notes(detail),
        1) }} as _detail,
    {{ tieout._list(items, 1) }}
from {{ compared }}
where _{{ side }}_outcome in ({{ tieout._literals(tieout._set_aside_outcomes()) }})
{{- '\n\nunion all\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{% macro _set_aside_outcomes() %}
    {{ return(['dropped', 'rejected', 'null_key', 'held', 'duplicate_key', 'failed_check']) }}
{% endmacro %}


{# A stored value in a type that suits the rows of both sides. #}
{% macro _in_either_row(column, side) %}
    {% set stored = tieout._stored(column, side) %}
    {{ return('null' if not column[side] else stored if column.sensitive else tieout._common(column, side, stored)) }}
{% endmacro %}
