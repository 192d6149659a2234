{# The spec behind the summary that a test hangs on; none while dbt parses or compiles before a build. #}
{% macro _tested_spec(test, summary, unknown_arguments, known) %}
    {% if not execute %}
        {{ return(none) }}
    {% endif %}
    {% do tieout._check_options(test, unknown_arguments, known) %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% if tieout._meta_of(node).get('kind') != 'summary' %}
        {% do tieout._fail(test
            ~ ' belongs on a model made by tieout.summary, such as orders__summary. Move it there.') %}
    {% endif %}
    {% set compared = tieout._made_from(node, 'compare') %}
    {% if compared is none %}
        {% do tieout._expect(test == 'no_differences', 'the test on the summary of a match', test,
            'conservation or no_differences') %}
        {{ return({'is_match': true, 'compared_node': tieout._made_from(node, 'match')}) }}
    {% endif %}
    {% set relation = tieout._relation_of(compared) %}
    {% set spec = tieout._spec_of(relation, compared) %}
    {{ return(spec and dict(spec, compared=relation, compared_node=compared)) }}
{% endmacro %}


{% macro _rows_where(condition) %}
    {{ return('coalesce(sum(' ~ tieout._when(condition, 'row_count') ~ '), 0)') }}
{% endmacro %}


{% macro _is_testing() %}
    {{ return(flags.WHICH in ('build', 'test', 'retry')) }}
{% endmacro %}


{# A test may allow for rows that differ, or leave a refusal or the counts to another. Nothing excuses a check's other
   findings: this is a query with a failing row for each, or none if there are none. #}
{% macro _unexcused(check, own=[]) %}
    {% set findings = tieout._results_of(check)[0].findings if tieout._is_testing() else [] %}
    {% set findings = findings | rejectattr('code', 'in', ['rows', 'refused', 'no_rows', 'counts', 'empty_slice'] + own)
        | list %}
    {% if findings | selectattr('code', '==', 'columns') | list %}
        {% set spec = tieout._spec_of(tieout._relation_of(check), check) %}
        {% do tieout._say(model.name ~ ' fails on columns that the sides do not share: '
            ~ spec.unshared | map(attribute='name') | join(', ') ~ '. Mend them, or add them to ignore.') %}
        {{ return(tieout._schema_rows(spec)) }}
    {% endif %}
    {{ return(tieout._failing_rows(findings) if findings else none) }}
{% endmacro %}


{% macro _failing_rows(findings) %}
    {% do tieout._say(model.name ~ ' fails: ' ~ findings | map(attribute='message') | select | join('; ') ~ '.')
        if findings | selectattr('message') | list %}
    {{ return(tieout._literal_rows(findings, {'finding': 'code', 'message': 'message'})) }}
{% endmacro %}


{# The check whose summary the running test is on. #}
{% macro _summarized_check(test) %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% if tieout._meta_of(node).get('kind') != 'summary' %}
        {% do tieout._fail(test ~ ' belongs on a model made by tieout.summary, such as orders__summary. '
            ~ 'Move it there.') %}
    {% endif %}
    {{ return(tieout._made_from(node, 'compare') or tieout._made_from(node, 'match')) }}
{% endmacro %}
