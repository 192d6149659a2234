{# The two hooks. Only a hook sees a run that failed, and only a note made at the start shows one that was killed. #}

{% macro _start_run() %}
    {% set checks = tieout._checks_to_log(selected_resources) %}
    {% do tieout._note_start(checks) if checks %}
    {% do tieout._make_room_for_tests(checks) if checks %}
    {% do tieout._take_over(checks) if execute %}
    {% do tieout._renew_seeds() %}
    {% do tieout._as_of() if checks | selectattr('is_asked') | list %}
    {{ return('') }}
{% endmacro %}


{% macro _log_run(results) %}
    {% set ran, builds = tieout._what_ran(results if execute else []), tieout._history('tieout_builds') %}
    {% set checks = tieout._checks_to_log(selected_resources or ran, ran) %}
    {% do return('') if not checks %}
    {# `dbt retry` shows a hook no selection, and a hook that fails skips those after it. #}
    {% set started = 'select max(run_number) from ' ~ builds ~ ' where run_id = ' ~ tieout._literal(invocation_id) %}
    {% set number = tieout._exists(builds) and tieout._value_of(started) | int or tieout._note_start(checks) %}
    {% do return('') if tieout._is_rehearsal() %}

    {% set nodes = checks | map(attribute='node') | list
        + checks | sum(attribute='models', start=[]) + checks | sum(attribute='parts', start=[]) %}
    {% set lineage = tieout._lineage(tieout._with_ancestors(nodes),
        ran.items() | selectattr('1.status', '==', 'success') | map('first') | list) %}
    {% set asked, records, hooks = checks | selectattr('is_asked') | list, [], {} %}
    {% for id in ran if id.startswith('operation.') and ran[id].status == 'error' %}
        {% do hooks.update({id.split('.')[-1]: 'error'}) %}
    {% endfor %}
    {% set circumstances = asked and tieout._circumstances() %}
    {% for check in asked %}
        {% set run = tieout._run_columns(number, check) %}
        {% set code = tieout._code_of(tieout._with_ancestors([check.node] + check.parts), ran) %}
        {% set common = dict(run, code=code, fingerprint=tieout._code_hash(code),
            inputs=tieout._input_files(dict(check.above, own=check.node), ran), **circumstances) %}
        {% set found = tieout._run_results(check, ran, lineage, hooks) %}
        {% for result in found %}
            {% do records.append(dict(common, **result)) %}
        {% endfor %}
        {% do tieout._settle_results(check, ran, run, found[0].standing is not none) %}
    {% endfor %}

    {# The records come last: until they are there, readers take the run for unfinished. #}
    {% do tieout._note_built(number, checks, lineage) %}
    {% do tieout._append('tieout_runs', records) %}
    {% if tieout._has_plugin() %}
        {% do tieout._warn(tieout._ask_plugin('chain', {'table': tieout._history('tieout_runs').render()})) %}
        {# The results file comes last, so that its failure costs no history. #}
        {% do tieout._publish(ran) if asked else tieout._take_over(checks) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{# A test that is a check has been built, whatever it found. Its SQL only lists that. dbt tells a hook only how many
   rows a test found, so a test marks in its SQL what they mean. #}
{% macro _what_ran(results) %}
    {% set ran = {} %}
    {% for result in results %}
        {% set id, status, sql = result.node.unique_id, result.status | string, result.node.compiled_code or '' %}
        {% set is_check = id.startswith('test.') and tieout._meta_of(graph.nodes.get(id)).kind %}
        {% do ran.update({id: {'status': 'success' if is_check and status in ('pass', 'warn', 'fail') else status,
            'sql': '' if is_check else sql, 'is_stale': tieout._mark('stale') in sql,
            'is_unconserved': tieout._mark('unconserved') in sql}}) %}
    {% endfor %}
    {{ return(ran) }}
{% endmacro %}


{# Keeps tonight's breaks unless its results are unsound, and empties a plan that is not tonight's or rests on such
   results. #}
{% macro _settle_results(check, ran, run, is_sound) %}
    {% for kind, keep in tieout._kind_of(check.node).get('keeps', {}).items() if is_sound %}
        {% for node in tieout._of_kind(check.models, [kind]) if tieout._status(ran, node) == 'success' %}
            {% do keep(run, node, check) %}
        {% endfor %}
    {% endfor %}
    {% for plan in tieout._of_kind(tieout._tieout_models(), ['repair_plan'])
        if tieout._owner(plan) == check.node.unique_id and (check.node in check.models or plan in check.models)
        and not (is_sound and tieout._status(ran, plan) == 'success')
        and plan.config.materialized == 'table' and tieout._exists(tieout._relation_of(plan)) %}
        {% do tieout._write(tieout._emptying(tieout._relation_of(plan))) %}
    {% endfor %}
{% endmacro %}


{# Hooks are also rendered by `compile` and `docs generate`, which must write nothing. An error in one would end all of
   `dbt test`, which a role that only reads may run. #}
{% macro _checks_to_log(ids, ran={}) %}
    {% set is_building = execute and flags.WHICH in ('run', 'build', 'seed', 'snapshot', 'test') %}
    {% set checks = tieout._selected_checks(ids, ran) if is_building else [] %}
    {{ return(checks if checks and tieout._is_admitted() and (flags.WHICH != 'test' or tieout._may_log()) else []) }}
{% endmacro %}


{% macro _may_log() %}
    {{ return(tieout._once('history', 'is_writable', tieout._may_write, tieout._history('tieout_builds'))) }}
{% endmacro %}


{% macro _is_rehearsal() %}
    {{ return(flags.EMPTY or invocation_args_dict.get('sample')) }}
{% endmacro %}


{# None for a node that this command did not run. #}
{% macro _status(ran, node) %}
    {{ return(ran.get(node.unique_id, {}).get('status')) }}
{% endmacro %}
