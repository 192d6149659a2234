{# The tables through which a lower layer reaches the kinds of model above it. It may call nothing else above itself. #}

{# By the `kind` in a model's meta. Only `results` is needed.
     results          takes the relation and the node, and returns the counts and findings of each record
     parts            by their kind, the models below it that have findings too, and the macro that reads each
     keeps            by their kind, the models below it that history keeps, and the macro that stores each
     listed           takes the node, and returns what else in the project is part of its identity
     summary          takes the relation, and returns the SQL of tieout.summary
     figures          takes the tested relation, the check's node and the outputs, and returns what conservation counts
     is_accounting    conservation is on the check itself, and also fails for a plain imbalance
     has_sides        its inputs are rows that normalize may have rejected #}
{% macro _check_kinds() %}
    {{ return({
        'compare': {'results': tieout._comparison_results, 'has_sides': true,
            'keeps': {'breaks': tieout._keep_snapshot},
            'summary': tieout._comparison_summary, 'figures': tieout._comparison_figures},
        'stage_ledger': {'results': tieout._ledger_results, 'is_accounting': true, 'figures': tieout._ledger_figures},
        'dispositions': {'results': tieout._batch_results, 'is_accounting': true,
            'figures': tieout._dispositions_figures},
        'match': {'results': tieout._match_results, 'has_sides': true,
            'summary': tieout._match_summary, 'figures': tieout._match_figures,
            'parts': {'bank_reconciliation': tieout._statement_findings}},
        'statement': {'results': tieout._statement_results},
        'all_tables': {'results': tieout._listing_results, 'listed': tieout._listed_exports},
    }) }}
{% endmacro %}


{# The formats of export that need more than their cells, by the flag that the reader sets in a landing.
     rows       takes the landing and the cells that are wanted, and returns their query
     marks      the columns that this adds. `_skipped` is the reason why a row does not count.
     warnings   takes the landing, and returns sentences
     statements takes those that the reader noted, and returns their query #}
{% macro _export_kinds() %}
    {{ return({
        'is_settlement': {'rows': tieout._entries_once, 'marks': ['_skipped'], 'warnings': tieout._gap_warnings,
            'statements': tieout._statements_read},
    }) }}
{% endmacro %}
