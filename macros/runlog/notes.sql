{# tieout_builds: a note when a check's model or input is started, and one with its identity when it is built. #}

{# Returns the run's number. A rehearsal loads its seeds whole. #}
{% macro _note_start(checks) %}
    {% do tieout._open_history() %}
    {% set number = tieout._value_of('select max(run_number) from ' ~ tieout._history('tieout_builds')) | int + 1 %}
    {% do tieout._append('tieout_builds', tieout._notes(number, checks, 'empty') | rejectattr('is_seed') | list
        if tieout._is_rehearsal() else tieout._notes(number, checks, 'started')) %}
    {{ return(number) }}
{% endmacro %}


{# `change` is 'known' if the node differs from its last build, and 'unknown' for a side that was built again by itself
   from data that has no identity, such as a table. #}
{% macro _note_built(number, checks, lineage) %}
    {% set notes = [] %}
    {% for note in tieout._notes(number, checks, 'built') if lineage[note.node].is_fresh %}
        {% set state = lineage[note.node] %}
        {% set is_unknown = note.is_lone_side and not (state.files or note.is_seed) %}
        {% do notes.append(dict(note, code=state.code, vars=state.uses, files=state.files,
            change='known' if state.is_changed else 'unknown' if is_unknown else 'none')) %}
    {% endfor %}
    {# tieout_status knows a run by its notes. #}
    {% for check in checks if check.is_doubted %}
        {% do notes.append(dict(tieout._run_columns(number, check), model='tests', node='tests', kind='input',
            state='built', change='none')) %}
    {% endfor %}
    {% do tieout._append('tieout_builds', notes) %}
{% endmacro %}


{# A check that is not built must hear of each of its inputs. Otherwise one note will do for all that share it. #}
{% macro _notes(number, checks, state) %}
    {% set notes, seen, batch = [], {}, tieout._moment_or_none(tieout._given_as_of()) %}
    {% for check in checks %}
        {% set run, is_built = tieout._run_columns(number, check), check.node in check.models %}
        {% for node in check.models + check.inputs
            if node in check.models or not (is_built and node.unique_id in seen) %}
            {% do seen.update({node.unique_id: true}) %}
            {% do notes.append(dict(run, batch=batch, state=state, model=node.name, node=node.unique_id,
                kind=node.config.meta.tieout.kind if node in check.models else 'input',
                is_seed=node.resource_type == 'seed',
                is_lone_side=node.unique_id in check.unclaimed and node.unique_id in check.node.depends_on.nodes)) %}
        {% endfor %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}


{% macro _run_columns(number, check) %}
    {{ return({'format_version': tieout._format_version(), 'run_number': number, 'run_id': invocation_id,
        'run_at': tieout._run_at(), 'name': check.name, 'kind': check.node.config.meta.tieout.kind}) }}
{% endmacro %}
