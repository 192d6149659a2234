{# A verdict stands only for what it checked. A node's identity is its code, options and vars, and the files that it
   read. #}

{# By id, what is known of each node as it stands in the warehouse. The `fresh` ones are built by this command: by
   default, all that an earlier one left unfinished. #}
{% macro _lineage(nodes, fresh=none) %}
    {% set nodes = tieout._stored_nodes(nodes) %}
    {% set logged, lineage = tieout._last_builds(nodes), {} %}
    {% set now = (logged.values() | map(attribute='started_in') | max or 0) + 1 %}
    {% set unnoted = tieout._code_before_notes() if fresh is not none and nodes | rejectattr('unique_id', 'in', logged)
        | rejectattr('unique_id', 'in', fresh) | list else {} %}
    {% for node in nodes %}
        {% set last, parts = logged.get(node.unique_id, {}), tieout._compiled_into(node) %}
        {% set is_fresh = node.unique_id in fresh if fresh is not none
            else last.get('started_in') != last.get('built_in') %}
        {% set code, vars = tieout._code_of(parts), tieout._vars_of(parts) %}
        {% set hash = tieout._code_hash(code) %}
        {% if is_fresh %}
            {% set files = tieout._reads_export(node)
                and (tieout._receipt(tieout._relation_of(node)) or {}).get('identity') %}
            {# A check holds its run, and dbt does not hash a large seed, so each build of either is a change. #}
            {% set is_changed = (last.get('code'), last.get('vars'), last.get('files')) != (hash, vars, files or none)
                or tieout._meta_of(node).get('kind') in tieout._check_kinds() or node.checksum.name == 'path' %}
            {% do lineage.update({node.unique_id: {'is_fresh': true, 'code': hash, 'vars': vars, 'files': files or none,
                'is_changed': is_changed, 'started_in': now, 'built_in': now,
                'changed_in': now if is_changed else last.get('changed_in')}}) %}
        {% else %}
            {% do lineage.update({node.unique_id: dict(
                last,
                is_fresh=false,
                is_edited=last.code != hash if last.get('code') else tieout._differing(code, unnoted, ['path']),
                other_vars=vars.items() | reject('in', last.vars.items()) | map('first') | list
                    if last.get('code') else []
            )}) %}
        {% endif %}
    {% endfor %}
    {{ return(lineage) }}
{% endmacro %}


{# What earlier commands noted of these nodes. #}
{% macro _last_builds(nodes) %}
    {% set builds, found = nodes and tieout._readable_history('tieout_builds'), {} %}
    {% set query %}
        select node, started_in, case when state = 'built' then run_number end, changed_in, code, vars, files, run_id
        from (
            select
                *,
                max(run_number) over (partition by node) as started_in,
                max(case when change = 'known' then run_number end) over (partition by node) as changed_in,
                row_number() over (
                    partition by node order by case state when 'built' then 0 else 1 end, run_number desc
                ) as recency
            from {{ builds }}
            where node in ({{ tieout._literals(nodes | map(attribute='unique_id')) }})
                and run_id <> {{ tieout._literal(invocation_id) }}
        ) as notes
        where recency = 1
    {% endset %}
    {% for node, started_in, built_in, changed_in, code, vars, files,
        run_id in (run_query(query).rows if builds else []) %}
        {% do found.update({node: {
            'started_in': started_in | int, 'built_in': built_in | int, 'changed_in': changed_in | int,
            'code': code, 'vars': fromjson(vars or '{}'), 'files': files, 'run_id': run_id,
        }}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The first release noted no node's identity. The last record that it wrote for each check has their code. #}
{% macro _code_before_notes() %}
    {% set builds, code = tieout._readable_history('tieout_builds'), {} %}
    {% set query %}
        select code from (
            select code, run_number, row_number() over (partition by name order by run_number desc) as recency
            from {{ tieout._history('tieout_runs') }}
            where run_id in (select run_id from {{ builds }} where node is null)
        ) as runs
        where recency = 1
        order by run_number
    {% endset %}
    {% for row in (run_query(query).rows if builds else []) %}
        {% do code.update(fromjson(row[0] or '{}')) %}
    {% endfor %}
    {{ return(code) }}
{% endmacro %}


{# The node, with the sources and ephemeral models that are part of its SQL. #}
{% macro _compiled_into(node) %}
    {% set nodes = [node] %}
    {% for parent in tieout._parents(node) if not tieout._stored_nodes([parent]) %}
        {% do nodes.extend(tieout._compiled_into(parent)) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}


{# Why a check and these of its results are not what today's project makes of today's inputs; empty if they are. #}
{% macro _outdated(check, lineage, results=[]) %}
    {% set causes, nodes = [], tieout._with_ancestors([check] + results) %}
    {% set changes = lineage.values() | map(attribute='changed_in') | select | list %}
    {% for node in tieout._stored_nodes(nodes) | sort(attribute='name')
        if not lineage[node.unique_id].is_fresh and not tieout._is_deferred(node) %}
        {% set state = lineage[node.unique_id] %}
        {# Files that arrive after the check was built are no fault of it. #}
        {% do causes.extend(tieout._changed_exports(node) if lineage[check.unique_id].is_fresh else []) %}
        {% if state.get('started_in') != state.get('built_in') %}
            {% do causes.append('the last build of ' ~ node.name ~ ' failed, or ran on no rows') %}
        {% elif state.is_edited %}
            {% do causes.append('the code or options of ' ~ node.name ~ ' have changed since it was built') %}
        {% elif state.other_vars %}
            {% do causes.append(node.name ~ ' was built with another value of ' ~ state.other_vars | join(' and ')) %}
        {% elif state.get('built_in') and node.config.materialized != 'view'
            and (changes | max or 0) > state.built_in %}
            {% for id, above in tieout._ancestors(node).items()
                if (lineage.get(id, {}).get('changed_in') or 0) > state.built_in %}
                {% do causes.append(above.name ~ ' has changed since ' ~ node.name ~ ' was built') %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(causes if causes | length <= 6 else causes[:5] + ['and ' ~ (causes | length - 5) ~ ' more']) }}
{% endmacro %}


{# The names for which both have a hash of one part, and not the same. #}
{% macro _differing(code, logged, ignored=[]) %}
    {% set names = [] %}
    {% for name, parts in code.items() if name in logged %}
        {% do names.append(name) if parts.items() | selectattr(0, 'in', logged[name]) | rejectattr(0, 'in', ignored)
            | reject('in', logged[name].items()) | list %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
