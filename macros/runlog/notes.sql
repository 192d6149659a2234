{# tieout_builds: a note when a check's model or input is started, and one with its identity when it is built. #}

{# `change` is 'known' if the node differs from its last build, and 'unknown' for a side that was built again by itself
   from data that has no identity, such as a table. #}
{% macro _built_notes(number, checks, lineage) %}
    {% set notes = [] %}
    {% for check, node, note in tieout._noted_nodes(number, checks) if lineage[node.unique_id].is_fresh %}
        {% set state = lineage[node.unique_id] %}
        {% set is_unknown = node.unique_id in check.unclaimed and node.unique_id in check.node.depends_on.nodes
            and not state.files and node.resource_type != 'seed' %}
        {% do notes.append(dict(note, state='built', code=state.code, vars=state.uses, files=state.files,
            change='known' if state.is_changed else 'unknown' if is_unknown else 'none')) %}
    {% endfor %}
    {# tieout_status knows a run by its notes. #}
    {% for check in checks if check.is_doubted %}
        {% do notes.append(dict(tieout._run_columns(number, check), model='tests', node='tests', kind='input',
            state='built', change='none')) %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}


{# A check that is not built must hear of each of its inputs. Otherwise one note will do for all that share it. #}
{% macro _noted_nodes(number, checks) %}
    {% set noted, seen, batch = [], {}, tieout._moment_or_none(tieout._given_as_of()) %}
    {% for check in checks %}
        {% set run = dict(tieout._run_columns(number, check), batch=batch) %}
        {% set is_built = check.node in check.models %}
        {% for node in check.models + check.inputs
            if node in check.models or not (is_built and node.unique_id in seen) %}
            {% set kind = node.config.meta.tieout.kind if node in check.models else 'input' %}
            {% do seen.update({node.unique_id: true}) %}
            {% do noted.append((check, node, dict(run, model=node.name, node=node.unique_id, kind=kind))) %}
        {% endfor %}
    {% endfor %}
    {{ return(noted) }}
{% endmacro %}
