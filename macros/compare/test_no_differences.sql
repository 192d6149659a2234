{% macro _no_differences(summary, max_rows=none, max_percent=none, unknown={}) %}
    {%- set spec = tieout._tested_spec('no_differences', summary, unknown, ['max_rows', 'max_percent']) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set result = tieout._results_of(spec.compared_node)[0] if tieout._is_testing() else none -%}
    {%- set is_beyond = tieout._is_beyond(result, max_rows, max_percent, 'no_differences') -%}
    {%- set unexcused = tieout._unexcused(spec.compared_node, [] if is_beyond else ['rejected_above']) -%}
    {%- do return(unexcused) if unexcused -%}

select * from {{ summary }}
where
    outcome not in ('matched', 'dropped', 'not_checked')
    {%- if spec.is_match %}
    and (reason is distinct from 'not_yet_due')
    {%- endif %}
    {%- if result and result.discrepancies and not is_beyond %}
    and false -- {{ result.discrepancies }} are within what the test allows
    {% endif -%}
{% endmacro %}


{# Whether a result has more discrepancies than are allowed. #}
{% macro _is_beyond(result, max_rows, max_percent, test) %}
    {% set result, breaches = result or {'discrepancies': 0, 'rows_checked': 0}, [] %}
    {% for name, limit, scale, among in [('max_rows', max_rows, 1, 1),
        ('max_percent', max_percent, 100, result.rows_checked - result.get('rows_not_due', 0))] if limit is not none %}
        {% do tieout._expect(tieout._decimal_literal(limit), test ~ '.' ~ name, limit, 'a number from 0 up') %}
        {% set whole, _, places = tieout._decimal_literal(limit).partition('.') %}
        {% do breaches.append(result.discrepancies * scale * 10 ** (places | length)
            > (whole ~ places) | int * among) %}
    {% endfor %}
    {{ return(true in breaches if breaches else result.discrepancies > 0) }}
{% endmacro %}
