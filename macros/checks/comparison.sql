{# The figures of `conservation` on a summary. #}
{% macro _comparison_figures(summary, outputs) %}
    {% set spec = tieout._tested_spec('conservation', summary, {}, []) %}
    {% if spec is none %}
        {{ return(none) }}
    {% endif %}
    {% set figures = [] %}
    {% for side in ('left', 'right') %}
        {% set input = dict(spec[side], relation=tieout._recorded_relation(spec[side].record, spec.compared)) %}
        {% do figures.extend(tieout._recount(spec, side, 'input ' ~ input.name, input.relation.render(), 'true', summary,
            'true')) %}
        {% do figures.extend(tieout._reader_figures(input, side, summary)) %}
        {% for outcome in ('matched', 'different', 'failed_check') %}
            {% do figures.append(tieout._figure(
                'rows ' ~ outcome ~ ' on the left against the right', 'found' if side == 'left' else 'expected',
                tieout._rows_where("side = '" ~ side ~ "' and outcome = '" ~ outcome ~ "'"), summary
            )) %}
        {% endfor %}
    {% endfor %}
    {% for output in tieout._outputs_of(spec.compared_node, outputs, ['left_only', 'right_only', 'set_aside', 'field_diffs']) %}
        {% do figures.extend(tieout._output_figures(spec, output.relation, output.name, output.kind, summary)) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# A table's rows and totals, against the part of the summary that should describe them. #}
{% macro _recount(spec, side, label, relation, condition, summary, outcomes, is_merged=false) %}
    {% set part = "side = '" ~ side ~ "' and " ~ outcomes %}
    {% set label = side ~ ' ' ~ label %}
    {% set figures = [
        tieout._figure(label ~ ': rows', 'found', 'count(*)', relation, condition),
        tieout._figure(label ~ ': rows', 'expected', tieout._rows_where(part), summary),
    ] %}
    {# set_aside blanks misplaced cells where one may be sensitive, and shows mixed types as text. #}
    {% for column in spec.totals if not (is_merged
        and (spec.columns | selectattr('sensitive') | list or column.type.family == 'text')) %}
        {% set value = tieout._identifier(column.name) if is_merged else tieout._value(column, side) %}
        {% set figure = label ~ ': total of ' ~ column.name %}
        {% set addable = tieout._addable(tieout._cast(value, column[side].type) if is_merged else value, column[side].type) %}
        {% do figures.extend([
            tieout._figure(figure, 'found', 'coalesce(sum(' ~ addable ~ '), 0)', relation, condition, column.total_type),
            tieout._figure(figure, 'expected', 'coalesce(sum(' ~ tieout._identifier('total_' ~ column.name) ~ '), 0)', summary,
                part, column.total_type),
        ]) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# What the reader counted when the input was built, and whether its files still hold those bytes. #}
{% macro _reader_figures(input, side, summary) %}
    {# A model that is no longer made by normalize may have left its last receipt behind. #}
    {% set is_normalized = tieout._meta_of(graph.nodes.get(input.id)).get('kind') == 'normalize' %}
    {% set receipt = tieout._receipt(input.relation) if is_normalized else none %}
    {% if receipt is none %}
        {{ return([]) }}
    {% endif %}
    {% set label = side ~ ' input ' ~ input.name ~ ': ' %}
    {{ return([
        tieout._figure(label ~ 'records that the reader counted', 'found', receipt.rows),
        tieout._figure(label ~ 'records that the reader counted', 'expected', tieout._rows_where("side = '" ~ side ~ "'"),
            summary),
    ] + tieout._must_be(0, label ~ 'files changed since they were read', receipt.changed_files)) }}
{% endmacro %}


{% macro _output_figures(spec, output, name, kind, summary) %}
    {% set figures = [] %}
    {% if kind == 'field_diffs' %}
        {% set flags = [] %}
        {% for field in spec.fields if spec.key %}
            {% do flags.append(tieout._is_difference(field)) %}
        {% endfor %}
        {% set label = name ~ ': differing fields' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)', output)) %}
        {% do figures.append(tieout._figure(label, 'expected',
            tieout._in_runs(tieout._each('count(case when @ then 1 end)', flags), ' + ') or 'count(*) * 0', spec.compared)) %}
        {% set keys = tieout._identifiers(spec.key | map(attribute='name')) %}
        {% set label = name ~ ': differing rows' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)',
            '(select distinct ' ~ (keys | join(', ') or 'field') ~ ' from ' ~ output ~ ') as differing_keys')) %}
        {% do figures.append(tieout._figure(label, 'expected', tieout._rows_where("side = 'left' and outcome = 'different'"),
            summary)) %}
    {% elif kind == 'set_aside' %}
        {% for side in ('left', 'right') %}
            {% set outcomes = 'outcome in (' ~ tieout._literals(tieout._set_aside_outcomes()) ~ ')' %}
            {% do figures.extend(tieout._recount(spec, side, 'output ' ~ name, output, "_side = '" ~ side ~ "'", summary,
                outcomes, is_merged=true)) %}
        {% endfor %}
    {% else %}
        {% do figures.extend(tieout._recount(spec, kind.split('_')[0], 'output ' ~ name, output, 'true', summary,
            "outcome = '" ~ kind ~ "'")) %}
    {% endif %}
    {{ return(figures) }}
{% endmacro %}
