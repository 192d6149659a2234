{# What a dbt command shows of a check, beyond its table: what failed, what its tests found, and what is stale. #}

{# The check's records for the run log. #}
{% macro _run_results(check, ran, lineage) %}
    {% set failures, hooks = tieout._failures(check, ran), tieout._failed_hooks(ran) %}
    {% set state, tested = lineage[check.node.unique_id], tieout._found_by_tests(check, ran) %}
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
            if tieout._stands(own) and own.built_in >= state.built_in and not own.get('changes')
            else tieout._finding('not_built', true, part.name ~ ' has not been built with it')) %}
    {% endfor %}
    {% if findings | selectattr('code', 'in', ['failed_hook', 'not_conserved', 'stale']) | list %}
        {% do common.update({'standing': none}) %}
    {% endif %}

    {% set records = [] %}
    {% for result in tieout._results_of(check.node) %}
        {% do records.append(tieout._judged(dict(result, **common), findings)) %}
        {% do tieout._say_findings(check, records[-1]) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}


{# Only a test recounts the inputs, or looks for a missing statement. One that failed as stale has done neither. #}
{% macro _found_by_tests(check, ran) %}
    {% set failed = ['conservation'] if tieout._agrees_is_unconserved(check, ran) else [] %}
    {% for test in tieout._tests_of(check) if not tieout._is_marked(ran, test, 'stale') %}
        {% set name, status = test.test_metadata.name, tieout._status(ran, test) %}
        {% do failed.append(name) if status == 'fail' or status == 'warn' and name == 'conservation' %}
    {% endfor %}
    {% set is_unconserved = 'conservation' in failed and not (tieout._kind_of(check.node).is_accounting
        and tieout._results_of(check.node) | selectattr('findings') | list) %}
    {{ return(tieout._finding('not_conserved', is_unconserved)
        + tieout._finding('gap', 'no_gaps' in failed, 'a statement or batch is missing, as no_gaps shows')) }}
{% endmacro %}


{# dbt tells a hook only how many rows a test found, so a test marks in its SQL what they mean. #}
{% macro _is_marked(ran, test, words) %}
    {{ return(tieout._mark(words) in ran.get(test.unique_id, {}).get('test_sql', '')) }}
{% endmacro %}


{% macro _agrees_is_unconserved(check, ran) %}
    {% for test in [check.node] + tieout._tests_of(check) if tieout._is_marked(ran, test, 'unconserved') %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{# Our tests on the check and its results, and those on the gaps of its inputs. #}
{% macro _tests_of(check) %}
    {% set tests = tieout._once('graph', 'tests', tieout._find_tests) %}
    {{ return(tests.of_checks.get(check.node.unique_id, [])
        + tests.of_gaps.items() | selectattr(0, 'in', check.above) | sum(attribute=1, start=[])) }}
{% endmacro %}


{% macro _find_tests() %}
    {% set tests = {'of_checks': {}, 'of_gaps': {}} %}
    {% for test in graph.nodes.values() | selectattr('resource_type', '==', 'test') | selectattr('test_metadata')
        | selectattr('test_metadata.namespace', '==', 'tieout') if test.attached_node in graph.nodes
        and not tieout._meta_of(test).get('kind') %}
        {% set tested = graph.nodes[test.attached_node] %}
        {% do (tests.of_gaps.setdefault(tested.depends_on.nodes | first, []) if test.test_metadata.name == 'no_gaps'
            else tests.of_checks.setdefault(tieout._owner(tested), [])).append(test) %}
    {% endfor %}
    {{ return(tests) }}
{% endmacro %}


{# The names of the models and tests that went wrong, each with dbt's word for how. #}
{% macro _failures(check, ran) %}
    {% set failures = {'conservation': 'fail'} if tieout._agrees_is_unconserved(check, ran) else {} %}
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
