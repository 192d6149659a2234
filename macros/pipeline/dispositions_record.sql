{# The counts and findings of each load. #}
{% macro _batch_results(dispositions, node) %}
    {% set names = ['records_in', 'committed', 'masked_through', 'quarantined', 'dropped', 'unaccounted', 'problems'] %}
    {% set batch_id = tieout._as_text('batch_id',
        tieout._find_column(tieout._columns_of(dispositions), 'batch_id').type) %}
    {% set results = [] %}
    {% for row in run_query('select ' ~ batch_id ~ ' as id, balanced, drop_reasons, '
        ~ tieout._identifiers(names) | join(', ') ~ ' from ' ~ dispositions ~ ' order by 1').rows %}
        {% set counts, reasons = dict(zip(names, row[3:] | map('int'))), {} %}
        {% for reason, rows in fromjson(row[2]).items() %}
            {% do tieout._count(reasons, tieout._code(reason, reasons), rows) %}
        {% endfor %}
        {% do results.append({'batch_id': row[0], 'findings': tieout._finding('rows', not row[1]), 'may_be_empty': true,
            'rows_checked': counts.records_in, 'discrepancies': [counts.problems, counts.unaccounted | abs] | max,
            'counts': counts, 'reasons': reasons}) %}
    {% endfor %}
    {{ return(results if results | map(attribute='rows_checked') | select | list or results | selectattr('findings')
        | list else [{'rows_checked': 0, 'discrepancies': 0, 'counts': {}, 'reasons': {}}]) }}
{% endmacro %}
