{% macro _no_differences(summary, max_rows=none, max_percent=none, unknown={}) %}
    {%- call(spec) tieout._when_built(tieout._tested_spec, 'no_differences', unknown) -%}
    {%- set result = tieout._results_of(spec.compared_node)[0] if tieout._is_testing()
        else {'discrepancies': 0, 'rows_checked': 0} -%}
    {%- set is_beyond = tieout._is_beyond(result, max_rows, max_percent, 'no_differences') -%}
    {%- set unexcused = tieout._unexcused(spec.compared_node, [] if is_beyond else ['rejected_above']) -%}
    {%- if unexcused -%}
{{ unexcused }}
    {%- else -%}
select * from {{ summary }}
where
    outcome not in ('matched', 'dropped', 'not_checked')
        {%- if spec.is_match %}
    and (reason is distinct from 'not_yet_due')
        {%- endif %}
        {%- if result.discrepancies and not is_beyond %}
    and false -- {{ result.discrepancies }} are within what the test allows
        {% endif -%}
    {%- endif -%}
    {%- endcall -%}
{% endmacro %}


{# Whether a result has more discrepancies than are allowed. #}
{% macro _is_beyond(result, max_rows, max_percent, test) %}
    {% set breaches = [] %}
    {% for name, limit, divisor, among in [('max_rows', max_rows, 1, 1),
        ('max_percent', max_percent, 100, result.rows_checked - result.get('rows_not_due', 0))] if limit is not none %}
        {% set share = tieout._fraction(limit, divisor) %}
        {% do tieout._expect(share, test ~ '.' ~ name, limit, 'a number from 0 up') %}
        {% do breaches.append(result.discrepancies > tieout._rows_allowed(share, among)) %}
    {% endfor %}
    {{ return(true in breaches if breaches else result.discrepancies > 0) }}
{% endmacro %}
