{# The figures of `conservation` on a stage ledger and on dispositions. #}

{% macro _ledger_figures(ledger, node, outputs) %}
    {% set spec = tieout._ledger_spec_of(ledger, node) %}
    {% if spec is none %}
        {{ return(none) }}
    {% endif %}
    {% set position = tieout._identifier('position') %}
    {% set figures = [] %}
    {% for stage in spec.stages %}
        {% set label, part = 'stage ' ~ stage.name ~ ' (' ~ stage.position ~ '): ', position ~ ' = ' ~ stage.position %}
        {% set unexplained = 'coalesce(sum(unexplained_removed + unexplained_added + unexplained_changed), 0)' %}
        {% do figures.extend([
            tieout._figure(label ~ 'rows', 'found', 'count(*)', stage.relation.render()),
            tieout._figure(label ~ 'rows', 'expected', 'coalesce(sum(row_count), 0)', ledger, part),
        ]) %}
        {% if spec.total %}
            {% do figures.extend(tieout._stage_total_figures(spec, stage, label, ledger, part)) %}
        {% endif %}
        {% for trail in tieout._outputs_of(node, outputs, ['audit_trail']) %}
            {% set net = "count(case when @ = 'removed' then 1 end) - count(case when @ = 'added' then 1 end)" %}
            {% set about = label ~ 'in ' ~ trail.relation.identifier ~ ', ' %}
            {% do figures.extend([
                tieout._figure(about ~ 'rows lost', 'found', tieout._each(net, [tieout._identifier('action')])[0],
                    trail.relation, part),
                tieout._figure(about ~ 'rows lost', 'expected', 'coalesce(sum(rows_lost), 0)', ledger, part),
                tieout._figure(about ~ 'unexplained entries', 'found', 'count(*)', trail.relation,
                    part ~ " and reason = 'unexplained'"),
                tieout._figure(about ~ 'unexplained entries', 'expected', unexplained, ledger, part),
            ]) %}
        {% endfor %}
    {% endfor %}
    {% do figures.extend(tieout._must_be(1, 'whether the first stage has rows', 'least(coalesce(sum(row_count), 0), 1)',
        ledger, position ~ ' = 0')) %}

    {% set first = run_query('select stage from ' ~ ledger.render() ~ ' where not balanced order by ' ~ position
        ~ ' limit 1').rows %}
    {% set label = 'stages that do not balance' ~ (', the first being ' ~ first[0][0] if first else '') %}
    {% do tieout._say(node.name ~ ': the first unexplained stage is ' ~ first[0][0] ~ '.') if first %}
    {{ return(figures + tieout._must_be(0, label, 'count(*)', ledger, 'not balanced')) }}
{% endmacro %}


{# Where there are several currencies, the stage's totals are compared as the JSON that the ledger holds. #}
{% macro _stage_total_figures(spec, stage, label, ledger, part) %}
    {% set total = 'sum(' ~ tieout._cast(tieout._amount_of(stage), spec.total_type) ~ ')' %}
    {% if not stage.record.get('currencies') or stage.record.is_in_one %}
        {{ return([
            tieout._figure(label ~ 'total', 'found', 'coalesce(' ~ total ~ ', 0)', stage.relation.render(),
                type=spec.total_type),
            tieout._figure(label ~ 'total', 'expected', 'coalesce(sum(total), 0)', ledger, part, spec.total_type),
        ]) }}
    {% endif %}
    {% set totals = '(select ' ~ stage.currency ~ ' as currency, ' ~ total ~ ' as total from ' ~ stage.relation.render()
        ~ ' group by 1) as totals' %}
    {{ return([
        tieout._figure(label ~ 'totals', 'found',
            "'{' || coalesce(" ~ tieout._by_currency(spec, 'total') ~ ", '') || '}'", totals, type='text'),
        tieout._figure(label ~ 'totals', 'expected', 'max(total_by_currency)', ledger, part, 'text'),
    ]) }}
{% endmacro %}


{% macro _dispositions_figures(dispositions, node, outputs) %}
    {% if not tieout._exists(dispositions) %}
        {% do tieout._not_built(dispositions) %}
        {{ return(none) }}
    {% endif %}
    {% set figures = tieout._must_be(0, 'batches that do not balance', 'count(*)', dispositions, 'not balanced')
        + tieout._must_be(1, 'whether there is a record', 'least(count(*), 1)', dispositions,
            'records_in > 0 or ' ~ tieout._identifier('committed') ~ ' + quarantined + dropped > 0') %}
    {% set spec = tieout._dispositions_spec_of(dispositions, node) %}
    {% for role, input in (spec.inputs if spec else {}).items() %}
        {% set found = 'coalesce(sum(' ~ tieout._identifier(input.count.name) ~ '), 0)' if input.count
            else 'count(*)' %}
        {% set expected = 'coalesce(sum(' ~ tieout._identifier('records_in' if role == 'received' else role)
            ~ '), 0)' %}
        {% do figures.append(tieout._figure('records ' ~ role, 'found', found, input.relation.render())) %}
        {% do figures.append(tieout._figure('records ' ~ role, 'expected', expected, dispositions)) %}
    {% endfor %}
    {% if spec and spec.declared is not none %}
        {% do figures.extend(tieout._must_be(spec.declared, 'records received', 'coalesce(sum(records_in), 0)',
            dispositions)) %}
    {% endif %}
    {% for review in tieout._outputs_of(node, outputs, ['unaccounted']) %}
        {% do figures.append(tieout._figure(review.relation.identifier ~ ': rows', 'found',
            'count(*)', review.relation)) %}
        {% do figures.append(tieout._figure(review.relation.identifier ~ ': rows', 'expected',
            'coalesce(sum(problems), 0)', dispositions)) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}
