{# Every figure is counted twice, from different tables. A row of the result is a figure that disagrees. #}
{% macro _conservation(tested, outputs=none, unknown={}) %}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('conservation', unknown, ['outputs']) -%}
    {%- do tieout._prepare_session() -%}
    {%- set outputs = [] if outputs is none else outputs -%}
    {%- set is_list = outputs is sequence and outputs is not string and outputs is not mapping -%}
    {%- do tieout._expect(is_list, 'conservation.outputs', outputs, 'a list of ref()s') -%}
    {%- set node = graph.nodes.get(model.attached_node) -%}
    {%- set kind = tieout._check_kinds().get(tieout._meta_of(node).get('kind'), {}) -%}
    {%- set check = node if kind.is_accounting else tieout._summarized_check('conservation') -%}
    {%- set figures = tieout._kind_of(check).figures(tieout._relation_of(node), check, outputs) -%}
    {{- return(tieout._not_built() if figures is none else tieout._disagreeing(figures)) -}}
{% endmacro %}


{% macro _disagreeing(figures) -%}
with figures as (
    {{ tieout._within_stage_limit(figures) | join('\n    union all\n    ') }}
)

select
    figure,
    max(case when kind = 'found' then amount end) as found,
    max(case when kind = 'expected' then amount end) as expected
from figures
group by figure
having count(distinct amount) > 1
{%- endmacro %}


{# Trino gives each select a stage or two, and takes 150. So many figures are counted beforehand, some at a time, and
   those that are not alike come back as literals. #}
{% macro _within_stage_limit(figures) %}
    {% set runs, amounts, kept = [[]], {}, [] %}
    {% for figure in figures if tieout._repeats_work() and tieout._is_testing() %}
        {% do runs.append([]) if (runs[-1] | join).count('select ') >= 40 %}
        {% do runs[-1].append(figure) %}
    {% endfor %}
    {% if runs | length == 1 %}
        {{ return(figures) }}
    {% endif %}
    {% for run in runs %}
        {% for figure, kind, amount in run_query(run | join('\nunion all\n')).rows %}
            {% do amounts.setdefault(figure, []).append({'figure': figure, 'kind': kind, 'amount': amount}) %}
        {% endfor %}
    {% endfor %}
    {% for rows in amounts.values() if rows | rejectattr('amount', '==', rows[0].amount) | list %}
        {% do kept.extend(rows) %}
    {% endfor %}
    {{ return([tieout._literal_rows(kept, {'figure': 'figure', 'kind': 'kind', 'amount': 'amount'})]) }}
{% endmacro %}


{# Amounts are text, because no one number type holds every count and total exactly. #}
{% macro _figure(label, kind, aggregate, relation=none, condition='true', type='bigint') %}
    {% set amount = tieout._cast(tieout._cast(aggregate, type), 'text') %}
    {% set amount = tieout._without_trailing_zeros(amount) if type is mapping and type.scale is none else amount %}
    {{ return('select ' ~ tieout._literal(label) ~ " as figure, '" ~ kind ~ "' as kind, "
        ~ amount ~ ' as amount' ~ (' from ' ~ relation if relation is not none else '')
        ~ (' where ' ~ condition if condition != 'true' else '')) }}
{% endmacro %}


{% macro _must_be(expected, label, aggregate, relation=none, condition='true') %}
    {{ return([tieout._figure(label, 'found', aggregate, relation, condition),
        tieout._figure(label, 'expected', expected)]) }}
{% endmacro %}


{# The test's `outputs`, each checked to be of one of these kinds and made from `parent`. #}
{% macro _outputs_of(parent, outputs, kinds, place='an entry of conservation.outputs') %}
    {% set checked = [] %}
    {% for output in outputs %}
        {% do tieout._check_relation(place, output) %}
        {% set node = tieout._node_of(output) %}
        {% set kind = tieout._meta_of(node).get('kind') %}
        {% if kind not in kinds or parent.unique_id not in node.depends_on.nodes %}
            {% do tieout._fail(place ~ ' names ' ~ output.identifier ~ ', which is no ' ~ kinds | join(' or ')
                ~ ' of ' ~ parent.name ~ '. Remove it.') %}
        {% endif %}
        {% do checked.append({'relation': output, 'name': node.name, 'kind': kind}) %}
    {% endfor %}
    {{ return(checked) }}
{% endmacro %}
