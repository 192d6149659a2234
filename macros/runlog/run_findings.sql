{# What a dbt command shows of a check, beyond its table: what failed, what its tests found, and what is stale. #}

{# The check's records for the run log. `hooks` are those that failed: one may be what loads the inputs, and dbt builds
   on without it. #}
{% macro _run_results(check, ran, lineage, hooks) %}
    {% set failures, state = tieout._failures(check, ran), lineage[check.node.unique_id] %}
    {% set tested = tieout._found_by_tests(check.node, check.tests) %}
    {% set findings = tieout._finding('failed_hook', hooks)
        + tieout._finding('error', failures.values() | reject('==', 'fail') | list) %}
    {% do failures.update(hooks) %}
    {% set is_judged_again = check.node not in check.models and tieout._stands(state)
        and (tested or check.parts | select('in', check.models) | list) %}
    {% if not (state.is_fresh or is_judged_again) %}
        {{ return([tieout._judged({'failures': failures},
            findings or tieout._finding('error' if check.node in check.models else 'not_built', true))]) }}
    {% endif %}

    {% set common = {'failures': failures,
        'digest': tieout._digest(tieout._relation_of(check.node), check.node.config.meta.tieout.kind)} %}
    {% for record in (tieout._records_since(check.name, state.built_in) if is_judged_again else []) %}
        {% do common.setdefault('batch', record.batch) %}
        {% do tested.extend(record.findings | selectattr('code', 'in', ['failed_hook', 'not_conserved', 'gap'])) %}
    {% endfor %}
    {% do findings.extend(tested | unique(true, 'code')) %}
    {% do findings.extend(tieout._findings_of('stale', tieout._why_stale(check.node, lineage))) %}
    {% for part in check.parts %}
        {% set own = lineage[part.unique_id] %}
        {% do findings.extend(tieout._findings_in_part(check.node, part)
            if tieout._stands(own) and own.built_in >= state.built_in and not own.changes
            else tieout._finding('not_built', true, part.name ~ ' has not been built with it')) %}
    {% endfor %}
    {% do common.update(standing=none)
        if findings | selectattr('code', 'in', ['failed_hook', 'not_conserved', 'stale']) | list %}

    {% set records = [] %}
    {% for result in tieout._results_of(check.node) %}
        {% do records.append(tieout._judged(dict(result, **common), findings)) %}
        {% do tieout._say_findings(check, records[-1]) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}


{# Only a test recounts the inputs, or looks for a missing statement. One that failed as stale has done neither. #}
{% macro _found_by_tests(check, tests) %}
    {% set failed = ['conservation'] if tests | selectattr('is_unconserved') | list else [] %}
    {% for test in tests if test.status == 'fail' or test.status == 'warn' and test.kind == 'conservation' %}
        {% do failed.append(test.kind) if not test.is_stale %}
    {% endfor %}
    {% set is_unconserved = 'conservation' in failed and not (tieout._kind_of(check).is_accounting
        and tieout._results_of(check) | selectattr('findings') | list) %}
    {{ return(tieout._finding('not_conserved', is_unconserved)
        + tieout._finding('gap', 'no_gaps' in failed, 'a statement or batch is missing, as no_gaps shows')) }}
{% endmacro %}


{# What `ran` has of our tests on a check and its results, and on the gaps of what is `above` it. The check comes
   first, as it may be a test itself. #}
{% macro _tests_of(check, above, ran) %}
    {% set tests = tieout._once('graph', 'tests', tieout._find_tests, ran) %}
    {{ return([dict(ran.get(check.unique_id, {}), name=check.name)] + tests.of_checks.get(check.unique_id, [])
        + tests.of_gaps.items() | selectattr(0, 'in', above) | sum(attribute=1, start=[])) }}
{% endmacro %}


{% macro _find_tests(ran) %}
    {% set tests = {'of_checks': {}, 'of_gaps': {}} %}
    {% for test in tieout._map(graph.nodes.get, graph.nodes | select('in', ran)) | selectattr('test_metadata')
        if test.test_metadata.namespace == 'tieout' and test.attached_node in graph.nodes
        and not tieout._meta_of(test).kind %}
        {% set kind, tested = test.test_metadata.name, graph.nodes[test.attached_node] %}
        {% set group = tests.of_gaps.setdefault(tested.depends_on.nodes | first, []) if kind == 'no_gaps'
            else tests.of_checks.setdefault(tieout._owner(tested), []) %}
        {% do group.append(dict(ran[test.unique_id], name=test.name, kind=kind)) %}
    {% endfor %}
    {{ return(tests) }}
{% endmacro %}


{# The names of the models and tests that went wrong, each with dbt's word for how. #}
{% macro _failures(check, ran) %}
    {% set failures = {'conservation': 'fail'} if check.tests | selectattr('is_unconserved') | list else {} %}
    {% for node in check.above.values() | list + check.models %}
        {% set status = tieout._status(ran, node) %}
        {% do failures.update({node.name: status})
            if status in ('error', 'fail') or status == 'skipped' and node.unique_id == check.node.unique_id %}
    {% endfor %}
    {% for test in check.tests if test.status in ('error', 'fail')
        or test.status == 'warn' and test.kind in ('conservation', 'count_parity') %}
        {% do failures.update({test.name: test.status | replace('warn', 'fail')}) %}
    {% endfor %}
    {{ return(failures) }}
{% endmacro %}
