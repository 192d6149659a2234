{# The figures of `conservation` on a stage ledger and on dispositions. #}

{% macro _ledger_figures(ledger, node, outputs) %}
    {% set spec = tieout._ledger_spec_of(ledger, node) %}
    {% do return(none) if not spec %}
    {% set figures, position, action = [], tieout._identifier('position'), tieout._identifier('action') %}
    {% set lost -%}
        count(case when {{ action }} = 'removed' then 1 end) - count(case when {{ action }} = 'added' then 1 end)
    {%- endset %}
    {% for stage in spec.stages %}
        {% set label, part = 'stage ' ~ stage.name ~ ' (' ~ stage.position ~ '): ', position ~ ' = ' ~ stage.position %}
        {% do figures.extend(tieout._counted_twice(label ~ 'rows',
            ['count(*)', stage.relation], [tieout._summed('row_count'), ledger, part])) %}
        {% if stage.record.currencies and not stage.record.is_in_one %}
            {# Totals in several currencies are compared as the JSON that the ledger holds. #}
            {% set totals -%}
                (select {{ stage.currency }} as currency, sum({{ stage.amount }}) as total
                from {{ stage.relation }} group by 1) as totals
            {%- endset %}
            {% do figures.extend(tieout._counted_twice(label ~ 'totals',
                ["'{' || coalesce(" ~ tieout._by_currency(spec, 'total') ~ ", '') || '}'", totals],
                ['max(total_by_currency)', ledger, part], 'text')) %}
        {% elif spec.total %}
            {% do figures.extend(tieout._counted_twice(label ~ 'total', [tieout._summed(stage.amount), stage.relation],
                [tieout._summed('total'), ledger, part], spec.total_type)) %}
        {% endif %}
        {% for trail in tieout._outputs_of(node, outputs, ['audit_trail']) | map(attribute='relation') %}
            {% set about = label ~ 'in ' ~ trail.identifier ~ ', ' %}
            {% do figures.extend(tieout._counted_twice(about ~ 'rows lost',
                [lost, trail, part], [tieout._summed('rows_lost'), ledger, part])) %}
            {% do figures.extend(tieout._counted_twice(about ~ 'unexplained entries',
                ['count(*)', trail, part ~ " and reason = 'unexplained'"],
                [tieout._summed('unexplained_removed + unexplained_added + unexplained_changed'), ledger, part])) %}
        {% endfor %}
    {% endfor %}

    {% set first = tieout._value_of('select stage from ' ~ ledger ~ ' where not balanced order by ' ~ position
        ~ ' limit 1') %}
    {% do tieout._say(node.name ~ ': the first unexplained stage is ' ~ first ~ '.') if first %}
    {{ return(figures
        + tieout._must_be(1, 'whether the first stage has rows', 'least(coalesce(sum(row_count), 0), 1)', ledger,
            position ~ ' = 0')
        + tieout._must_be(0, 'stages that do not balance' ~ (', the first being ' ~ first if first else ''), 'count(*)',
            ledger, 'not balanced')) }}
{% endmacro %}


{% macro _dispositions_figures(dispositions, node, outputs) %}
    {% do return(none) if not tieout._is_built(dispositions) %}
    {% set spec = tieout._dispositions_spec_of(dispositions, node) or {'inputs': {}, 'declared': none} %}
    {% set figures = tieout._must_be(0, 'batches that do not balance', 'count(*)', dispositions, 'not balanced')
        + tieout._must_be(1, 'whether there is a record', 'least(count(*), 1)', dispositions,
            'records_in > 0 or ' ~ tieout._identifier('committed') ~ ' + quarantined + dropped > 0') %}
    {% for role, input in spec.inputs.items() %}
        {% do figures.extend(tieout._counted_twice('records ' ~ role,
            [tieout._summed(tieout._identifier(input.count.name)) if input.count else 'count(*)', input.relation],
            [tieout._summed(tieout._identifier('records_in' if role == 'received' else role)), dispositions])) %}
    {% endfor %}
    {% do figures.extend(tieout._must_be(spec.declared, 'records received', tieout._summed('records_in'), dispositions))
        if spec.declared is not none %}
    {% for review in tieout._outputs_of(node, outputs, ['unaccounted']) | map(attribute='relation') %}
        {% do figures.extend(tieout._counted_twice(review.identifier ~ ': rows',
            ['count(*)', review], [tieout._summed('problems'), dispositions])) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{% macro _summed(value) %}coalesce(sum({{ value }}), 0){% endmacro %}
