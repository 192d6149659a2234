{# What the run log records of a ledger, and of each batch of dispositions. #}

{% macro _ledger_results(ledger, node) %}
    {% set names = ['by_rule', 'unexplained_removed', 'unexplained_added', 'unexplained_changed'] %}
    {% set stages = run_query('select row_count, balanced, rule_counts, ' ~ names | join(', ') ~ ' from ' ~ ledger
        ~ ' order by ' ~ tieout._identifier('position')).rows %}
    {% set counts, reasons = {'rows_in': stages[0][0] | int, 'rows_out': stages[-1][0] | int}, {} %}
    {% do counts.update(zip(names, (zip(*stages) | list)[3:] | map('sum') | map('int'))) %}
    {% for stage in stages %}
        {% for rule, rows in fromjson(stage[2]).items() %}
            {% do tieout._count(reasons, rule, rows) %}
        {% endfor %}
    {% endfor %}
    {{ return([{
        'findings': tieout._finding('no_rows', not counts.rows_in)
            + tieout._finding('rows', stages | rejectattr(1) | list),
        'rows_checked': counts.rows_in, 'counts': counts, 'reasons': reasons,
        'discrepancies': counts.unexplained_removed + counts.unexplained_added + counts.unexplained_changed,
    }]) }}
{% endmacro %}


{% macro _batch_results(dispositions, node) %}
    {% set names = ['records_in', 'committed', 'masked_through', 'quarantined', 'dropped', 'unaccounted', 'problems'] %}
    {% set batch, results = tieout._find_column(tieout._columns_of(dispositions), 'batch_id'), [] %}
    {% for row in run_query('select ' ~ tieout._column_text(batch) ~ ' as id, balanced, drop_reasons, '
        ~ tieout._identifiers(names) | join(', ') ~ ' from ' ~ dispositions ~ ' order by 1').rows %}
        {% set counts, reasons = dict(zip(names, row[3:] | map('int'))), {} %}
        {% for reason, rows in fromjson(row[2]).items() %}
            {% do tieout._count(reasons, tieout._code(reason, reasons), rows) %}
        {% endfor %}
        {% do results.append({'batch_id': row[0], 'findings': tieout._finding('rows', not row[1]), 'may_be_empty': true,
            'rows_checked': counts.records_in, 'discrepancies': [counts.problems, counts.unaccounted | abs] | max,
            'counts': counts, 'reasons': reasons}) %}
    {% endfor %}
    {{ return(results if results | selectattr('rows_checked') | list or results | selectattr('findings') | list
        else [{'rows_checked': 0, 'discrepancies': 0, 'counts': {}, 'reasons': {}}]) }}
{% endmacro %}
