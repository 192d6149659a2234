{# What the generic tests share. #}

{# The spec behind the summary that a test is on, once its arguments are checked. #}
{% macro _tested_spec(test, arguments) %}
    {% do tieout._options(test, arguments, test) %}
    {% set check = tieout._summarized_check(test) %}
    {% do return(tieout._spec_of_check(check)) if tieout._meta_of(check).kind == 'compare' %}
    {% do tieout._expect(test == 'no_differences', 'the test on the summary of a match', test,
        'conservation or no_differences') %}
    {{ return({'is_match': true, 'compared_node': check}) }}
{% endmacro %}


{% macro _summarized_check(test) %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% if tieout._meta_of(node).get('kind') != 'summary' %}
        {% do tieout._fail(test
            ~ ' belongs on a model made by tieout.summary, such as orders__summary. Move it there.') %}
    {% endif %}
    {{ return(tieout._made_from(node, 'compare') or tieout._made_from(node, 'match')) }}
{% endmacro %}


{# The model of this kind that a result is made from. #}
{% macro _made_from(result, kind) %}
    {% for parent in tieout._parents(result) if tieout._meta_of(parent).get('kind') == kind %}
        {{ return(parent) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro _rows_where(condition) -%}
coalesce(sum(case when {{ condition }} then row_count end), 0)
{%- endmacro %}


{% macro _is_testing() %}
    {{ return(flags.WHICH in ('build', 'test', 'retry')) }}
{% endmacro %}


{# A test may allow for rows that differ, or leave a refusal or the counts to another. Nothing excuses a check's other
   findings: this is a query with a failing row for each, or none if there are none. #}
{% macro _unexcused(check, own=[]) %}
    {% set findings = (tieout._results_of(check)[0].findings if tieout._is_testing() else [])
        | rejectattr('code', 'in', ['rows', 'refused', 'no_rows', 'counts', 'empty_slice'] + own) | list %}
    {% if 'columns' in findings | map(attribute='code') %}
        {% set spec = tieout._spec_of_check(check) %}
        {% do tieout._say(model.name ~ ' fails on columns that the sides do not share: '
            ~ spec.unshared | join(', ', attribute='name') ~ '. Mend them, or add them to ignore.') %}
        {{ return(tieout._schema_rows(spec)) }}
    {% endif %}
    {{ return(tieout._failing_rows(findings) if findings else none) }}
{% endmacro %}


{% macro _failing_rows(findings) %}
    {% set messages = findings | map(attribute='message') | select | join('; ') %}
    {% do tieout._say(model.name ~ ' fails: ' ~ messages ~ '.') if messages %}
    {{ return(tieout._literal_rows(findings, {'finding': 'code', 'message': 'message'})) }}
{% endmacro %}
