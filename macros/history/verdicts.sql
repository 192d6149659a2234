{# A check's verdict: what its table says, unless the run casts doubt on that. No key, value or error text may get
   in. #}

{% macro _results_of(check, ran, lineage) %}
    {% set failures = tieout._failures(check, ran) %}
    {% set has_broken = failures.values() | reject('==', 'fail') | list %}
    {% if tieout._status(ran, check.node) != 'success' %}
        {% set verdict = 'broke' if has_broken or check.node in check.models else 'unchecked' %}
        {{ return([{'verdict': verdict, 'failures': failures}]) }}
    {% endif %}

    {% set kind, relation = check.node.config.meta.tieout.kind, tieout._relation_of(check.node) %}
    {% set results = tieout._check_kinds()[kind].results(relation, check.node) %}
    {% set in_agrees = tieout._remembered('failed_tests').get(check.node.unique_id, []) %}
    {% do failures.update({'conservation': 'fail'}) if 'conservation' in in_agrees %}
    {% set failed = tieout._tests_of(check) | selectattr('name', 'in', failures)
        | map(attribute='test_metadata.name') | list + in_agrees %}
    {% set is_imbalance = tieout._check_kinds()[kind].is_accounting
        and results | rejectattr('verdict', '==', 'balanced') | list %}
    {% set is_unsound = 'conservation' in failed and not is_imbalance %}
    {% set outdated, digest = tieout._outdated(check.node, lineage), tieout._digest(relation, kind) %}

    {% for result in results %}
        {% do tieout._count_unseen(result, check.node) %}
        {% do result.update({'failures': failures, 'digest': digest,
            'warnings': outdated or result.get('warnings') or none}) %}
        {% if outdated and not has_broken %}
            {% do result.update({'verdict': 'stale'}) %}
        {% elif has_broken or is_unsound %}
            {% do result.update({'verdict': 'broke'}) %}
        {% elif 'count_parity' in failed and result.verdict == 'balanced' %}
            {% do result.update({'verdict': 'differed'}) %}
        {% endif %}
        {% if is_unsound or outdated or tieout._failed_hooks(ran) %}
            {% do result.update({'standing': none}) %}
        {% endif %}
        {% do tieout._say_findings(check, result) %}
    {% endfor %}
    {{ return(results) }}
{% endmacro %}


{% macro _tests_of(check) %}
    {{ return(tieout._once('graph', 'tests', tieout._find_tieout_tests)
        | selectattr('attached_node', 'in', check.models | map(attribute='unique_id') | list) | list) }}
{% endmacro %}


{% macro _find_tieout_tests() %}
    {{ return(graph.nodes.values() | selectattr('resource_type', '==', 'test') | selectattr('test_metadata')
        | selectattr('test_metadata.namespace', '==', 'tieout') | list) }}
{% endmacro %}


{# The names of the models and tests that went wrong, each with dbt's word for how. #}
{% macro _failures(check, ran) %}
    {% set failures = tieout._failed_hooks(ran) %}
    {% for node in check.above.values() | list + check.models + tieout._tests_of(check) %}
        {% set status = tieout._status(ran, node) %}
        {% if status in ('error', 'fail') or (status == 'skipped' and node.unique_id == check.node.unique_id) %}
            {% do failures.update({node.name: status}) %}
        {% elif status == 'warn' and node.test_metadata.name in ('conservation', 'count_parity') %}
            {% do failures.update({node.name: 'fail'}) %}
        {% endif %}
    {% endfor %}
    {{ return(failures) }}
{% endmacro %}


{# A start hook may be what loads the inputs, and dbt builds on without it. #}
{% macro _failed_hooks(ran) %}
    {% set failures = {} %}
    {% for id, result in ran.items() if result.status == 'error' and id.startswith('operation.') %}
        {% do failures.update({id.split('.')[-1]: 'error'}) %}
    {% endfor %}
    {{ return(failures) }}
{% endmacro %}


{% macro _count(counts, name, rows) %}
    {% do counts.update({name: counts.get(name, 0) + rows | int}) %}
{% endmacro %}
