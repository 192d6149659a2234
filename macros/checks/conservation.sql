{# Every figure is counted twice, from different tables. A row of the result is a figure that disagrees. #}
{% macro _conservation(summary, outputs=none, unknown={}) %}
    {%- set spec = tieout._tested_spec('conservation', summary, unknown, ['outputs']) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set figures = [] -%}
    {%- for side in ('left', 'right') -%}
        {%- set input = dict(spec[side], relation=tieout._input_relation(spec, side)) -%}
        {%- do figures.extend(tieout._recount(spec, side, 'input ' ~ input.name, input.relation.render(), 'true', summary, 'true')) -%}
        {%- do figures.extend(tieout._reader_figures(input, side, summary)) -%}
        {%- for outcome in ('matched', 'different', 'failed_check') -%}
            {%- do figures.append(tieout._figure(
                'rows ' ~ outcome ~ ' on the left against the right', 'found' if side == 'left' else 'expected',
                tieout._rows_where("side = '" ~ side ~ "' and outcome = '" ~ outcome ~ "'"), summary
            )) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- set outputs = [] if outputs is none else outputs -%}
    {%- do tieout._expect(outputs is sequence and outputs is not string and outputs is not mapping, 'conservation.outputs', outputs, 'a list of ref()s') -%}
    {%- for output in outputs -%}
        {%- do figures.extend(tieout._output_figures(spec, output, summary)) -%}
    {%- endfor -%}

with figures as (
    {{ figures | join('\n    union all\n    ') }}
)

select
    figure,
    max(case when kind = 'found' then amount end) as found,
    max(case when kind = 'expected' then amount end) as expected
from figures
group by figure
having count(distinct amount) > 1
{%- endmacro %}


{% macro _input_relation(spec, side) %}
    {% set id = spec[side].record.id %}
    {% set node = graph.nodes.get(id) or graph.sources.get(id) %}
    {% if not node %}
        {% do tieout._fail(spec.compared.identifier ~ ' was built from ' ~ spec[side].name ~ ', which is gone. Build it again.') %}
    {% endif %}
    {{ return(tieout._relation_of(node)) }}
{% endmacro %}


{# Amounts are text, because no one number type holds every count and total exactly. #}
{% macro _figure(label, kind, aggregate, relation=none, condition='true', type='bigint') %}
    {% set amount = tieout._cast(tieout._cast(aggregate, type), 'text') %}
    {{ return('select ' ~ tieout._literal(label) ~ " as figure, '" ~ kind ~ "' as kind, "
        ~ (tieout._replace_all(amount, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1') if type is mapping and type.scale is none else amount) ~ ' as amount'
        ~ (' from ' ~ relation if relation is not none else '') ~ (' where ' ~ condition if condition != 'true' else '')) }}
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
    {% for column in spec.totals if not (is_merged and (spec.columns | selectattr('sensitive') | list or column.type.family == 'text')) %}
        {% set value = tieout._identifier(column.name) if is_merged else tieout._value(column, side) %}
        {% set figure = label ~ ': total of ' ~ column.name %}
        {% set addable = tieout._addable(tieout._cast(value, column[side].type) if is_merged else value, column[side].type) %}
        {% do figures.extend([
            tieout._figure(figure, 'found', 'coalesce(sum(' ~ addable ~ '), 0)', relation, condition, column.total_type),
            tieout._figure(figure, 'expected', 'coalesce(sum(' ~ tieout._identifier('total_' ~ column.name) ~ '), 0)', summary, part, column.total_type),
        ]) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# What the reader counted when the input was built, and whether its files still hold those bytes. #}
{% macro _reader_figures(input, side, summary) %}
    {% set receipt = tieout._receipt(input.relation) %}
    {% if receipt is none %}
        {{ return([]) }}
    {% endif %}
    {% set label = side ~ ' input ' ~ input.name ~ ': ' %}
    {{ return([
        tieout._figure(label ~ 'records that the reader counted', 'found', receipt.rows),
        tieout._figure(label ~ 'records that the reader counted', 'expected', tieout._rows_where("side = '" ~ side ~ "'"), summary),
        tieout._figure(label ~ 'files changed since they were read', 'found', receipt.changed_files),
        tieout._figure(label ~ 'files changed since they were read', 'expected', 0),
    ]) }}
{% endmacro %}


{% macro _output_figures(spec, output, summary) %}
    {% do tieout._check_relation('an entry of conservation.outputs', output) %}
    {% set node = tieout._node_of(output) %}
    {% set kind = tieout._meta_of(node).get('kind') %}
    {% if kind not in ('left_only', 'right_only', 'set_aside', 'field_diffs') or tieout._compared_node(node).unique_id != spec.compared_id %}
        {% do tieout._fail('conservation.outputs names ' ~ output.identifier ~ ', which is no left_only, right_only, set_aside or field_diffs of '
            ~ spec.compared.identifier ~ '. Remove it.') %}
    {% endif %}
    {% set figures = [] %}
    {% if kind == 'field_diffs' %}
        {% set flags = [] %}
        {% for field in spec.fields if spec.key %}
            {% do flags.append(tieout._is_difference(field)) %}
        {% endfor %}
        {% set label = node.name ~ ': differing fields' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)', output)) %}
        {% do figures.append(tieout._figure(label, 'expected', tieout._sum_of(tieout._each('count(case when @ then 1 end)', flags)), spec.compared)) %}
        {% set keys = tieout._identifiers(spec.key | map(attribute='name')) %}
        {% set label = node.name ~ ': differing rows' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)', '(select distinct ' ~ (keys | join(', ') or 'field') ~ ' from ' ~ output ~ ') as differing_keys')) %}
        {% do figures.append(tieout._figure(label, 'expected', tieout._rows_where("side = 'left' and outcome = 'different'"), summary)) %}
    {% elif kind == 'set_aside' %}
        {% for side in ('left', 'right') %}
            {% set outcomes = 'outcome in (' ~ tieout._literals(tieout._set_aside_outcomes()) ~ ')' %}
            {% do figures.extend(tieout._recount(spec, side, 'output ' ~ node.name, output, "_side = '" ~ side ~ "'", summary, outcomes, is_merged=true)) %}
        {% endfor %}
    {% else %}
        {% do figures.extend(tieout._recount(spec, kind.split('_')[0], 'output ' ~ node.name, output, 'true', summary, "outcome = '" ~ kind ~ "'")) %}
    {% endif %}
    {{ return(figures) }}
{% endmacro %}


{# Added in bracketed runs, because engines limit how deep an expression may nest. #}
{% macro _sum_of(terms) %}
    {{ return(tieout._each('(@)', terms | batch(40) | map('join', ' + ')) | join(' + ') or 'count(*) * 0') }}
{% endmacro %}
