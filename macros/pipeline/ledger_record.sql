{# A ledger's counts and findings. #}
{% macro _ledger_results(ledger, node) %}
    {% set stages =
        run_query('select row_count, by_rule, unexplained_removed, unexplained_added, unexplained_changed, balanced, '
        ~ 'rule_counts from ' ~ ledger ~ ' order by ' ~ tieout._identifier('position')).rows %}
    {% set counts, reasons = {'rows_in': stages[0][0] | int, 'rows_out': stages[-1][0] | int}, {} %}
    {% for stage in stages %}
        {% for name in ('by_rule', 'unexplained_removed', 'unexplained_added', 'unexplained_changed') %}
            {% do tieout._count(counts, name, stage[loop.index]) %}
        {% endfor %}
        {% for rule, rows in fromjson(stage[6]).items() %}
            {% do tieout._count(reasons, rule, rows) %}
        {% endfor %}
    {% endfor %}
    {{ return([{
        'findings': tieout._finding('no_rows', not counts.rows_in)
            + tieout._finding('rows', stages | rejectattr(5) | list),
        'rows_checked': counts.rows_in,
        'discrepancies': counts.unexplained_removed + counts.unexplained_added + counts.unexplained_changed,
        'counts': counts,
        'reasons': reasons,
    }]) }}
{% endmacro %}
