{# Every figure is counted twice, from different tables. A row of the result is a figure that disagrees. #}
{% macro _conservation(tested, outputs=none, unknown={}) %}
    {%- call(figures) tieout._when_built(tieout._conserved_figures, dict(unknown, outputs=outputs)) -%}
{{ tieout._disagreeing(figures) }}
    {%- endcall -%}
{% endmacro %}


{% macro _conserved_figures(arguments) %}
    {% set outputs = tieout._options('conservation', arguments, 'conservation').outputs %}
    {% do tieout._prepare_session() %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% set kind = tieout._check_kinds().get(tieout._meta_of(node).get('kind'), {}) %}
    {% set check = node if kind.is_accounting else tieout._summarized_check('conservation') %}
    {{ return(tieout._kind_of(check).figures(tieout._relation_of(node), check, outputs)) }}
{% endmacro %}


{% macro _disagreeing(figures) -%}
with figures as (
    {{ (tieout._counted_beforehand(figures) or figures) | join('\n    union all\n    ') }}
)

select
    figure,
    max(case when kind = 'found' then amount end) as found,
    max(case when kind = 'expected' then amount end) as expected
from figures
group by figure
having count(distinct amount) > 1
{%- endmacro %}


{# Trino gives each select a stage or two, and takes 150. So many figures are counted some at a time, and those that are
   not alike come back as literals. #}
{% macro _counted_beforehand(figures) %}
    {% set runs, amounts, kept = [[]], {}, [] %}
    {% for figure in figures if tieout._repeats_work() and tieout._is_testing() %}
        {% do runs.append([]) if (runs[-1] | join).count('select ') >= 40 %}
        {% do runs[-1].append(figure) %}
    {% endfor %}
    {% do return(none) if runs | length == 1 %}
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


{% macro _figure(label, kind, aggregate, relation=none, condition='true', type='bigint') %}
    {%- set amount = tieout._amount_text(aggregate, type) -%}
select {{ tieout._literal(label) }} as figure, '{{ kind }}' as kind, {{ amount }} as amount
    {%- if relation is not none %} from {{ relation }}{% endif %}
    {%- if condition != 'true' %} where {{ condition }}{% endif %}
{%- endmacro %}


{# Amounts are text, because no one number type holds every count and total exactly. #}
{% macro _amount_text(amount, type) %}
    {% set text = tieout._to_text(tieout._cast(amount, type)) %}
    {{ return(tieout._without_trailing_zeros(text) if type is mapping and type.scale is none else text) }}
{% endmacro %}


{# Each count is a list: an aggregate, then its relation and condition if it has them. #}
{% macro _counted_twice(label, found, expected, type='bigint') %}
    {{ return([tieout._figure(label, 'found', *found, type=type),
        tieout._figure(label, 'expected', *expected, type=type)]) }}
{% endmacro %}


{% macro _must_be(expected, label, aggregate, relation=none, condition='true') %}
    {{ return(tieout._counted_twice(label, [aggregate, relation, condition], [expected])) }}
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
