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


{# Returns the run's number. #}
{% macro _note_start(checks) %}
    {% do tieout._open_history() %}
    {% set number = tieout._value_of('select max(run_number) from ' ~ tieout._history('tieout_builds')) | int + 1 %}
    {% set notes, is_rehearsal = [], tieout._is_rehearsal() %}
    {# A rehearsal loads its seeds whole. #}
    {% for _, node, note in tieout._noted_nodes(number, checks)
        if not (is_rehearsal and node.resource_type == 'seed') %}
        {% do notes.append(dict(note, state='empty' if is_rehearsal else 'started')) %}
    {% endfor %}
    {% do tieout._append('tieout_builds', notes) %}
    {{ return(number) }}
{% endmacro %}


{% macro _log_run(results) %}
    {% set ran, records = {}, [] %}
    {% for result in (results if execute else []) %}
        {% set id, status = result.node.unique_id, result.status | string %}
        {# A test that is a check has been built, whatever it found. Its SQL only lists that. #}
        {% set is_check = id.startswith('test.') and tieout._meta_of(graph.nodes.get(id)).get('kind') %}
        {% do ran.update({id: {'status': 'success' if is_check and status in ('pass', 'warn', 'fail') else status,
            'sql': none if is_check else result.node.compiled_code,
            'test_sql': id.startswith('test.') and result.node.compiled_code or ''}}) %}
    {% endfor %}
    {% set checks = tieout._checks_to_log(selected_resources or ran, ran) %}
    {# `dbt retry` shows a hook no selection, and a hook that fails skips those after it. #}
    {% set number = checks and (tieout._exists(tieout._history('tieout_builds'))
        and tieout._value_of('select max(run_number) from ' ~ tieout._history('tieout_builds') ~ ' where run_id = '
        ~ tieout._literal(invocation_id)) | int or tieout._note_start(checks)) %}
    {% if not checks or tieout._is_rehearsal() %}
        {{ return('') }}
    {% endif %}
    {% set built = ran.items() | selectattr('1.status', '==', 'success') | map('first') | list %}
    {% set lineage = tieout._lineage(tieout._with_ancestors(checks | map(attribute='node') | list
        + checks | sum(attribute='models', start=[]) + checks | sum(attribute='parts', start=[])), built) %}
    {% set asked = checks | selectattr('is_asked') | list %}
    {% set circumstances = asked and tieout._circumstances() %}
    {% for check in asked %}
        {% set code = tieout._code_of(tieout._with_ancestors([check.node] + check.parts), ran) %}
        {% set common = dict(tieout._run_columns(number, check), code=code, fingerprint=tieout._code_hash(code),
            inputs=tieout._input_files(dict(check.above, own=check.node), ran), **circumstances) %}
        {% set found = tieout._run_results(check, ran, lineage) %}
        {% for result in found %}
            {% do records.append(dict(common, **result)) %}
        {% endfor %}
        {% do tieout._settle_results(check, ran, tieout._run_columns(number, check), found[0]) %}
    {% endfor %}
    {# The records come last: until they are there, readers take the run for unfinished. #}
    {% do tieout._append('tieout_builds', tieout._built_notes(number, checks, lineage)) %}
    {% do tieout._append('tieout_runs', records) %}
    {% if tieout._has_plugin() %}
        {% for warning in tieout._ask_plugin('chain', {'table': tieout._history('tieout_runs').render()}) %}
            {% do exceptions.warn('tieout: ' ~ warning) %}
        {% endfor %}
        {# The results file comes last, so that its failure costs no history. #}
        {% do tieout._send_contents('_tieout_publish', tieout._published_tables(ran)) if asked
            else tieout._take_over(checks) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{# Keeps tonight's breaks unless its results are unsound, and empties a plan that is not tonight's or rests on such
   results. #}
{% macro _settle_results(check, ran, run, result) %}
    {% set is_sound = result.get('standing', 'unknown') is not none %}
    {% set keeps = tieout._kind_of(check.node).get('keeps', {}) %}
    {% for node in check.models if node.config.meta.tieout.kind in keeps and tieout._status(ran, node) == 'success'
        and is_sound %}
        {% do keeps[node.config.meta.tieout.kind](run, node, check) %}
    {% endfor %}
    {% for plan in tieout._tieout_models() if plan.config.meta.tieout.kind == 'repair_plan'
        and tieout._owner(plan) == check.node.unique_id and (check.node in check.models or plan in check.models)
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


{% macro _run_columns(number, check) %}
    {{ return({'format_version': tieout._format_version(), 'run_number': number, 'run_id': invocation_id,
        'run_at': tieout._run_at(), 'name': check.name, 'kind': check.node.config.meta.tieout.kind}) }}
{% endmacro %}


{# None for a node that this command did not run. #}
{% macro _status(ran, node) %}
    {{ return(ran.get(node.unique_id, {}).get('status')) }}
{% endmacro %}
