{# A node's identity is its code and options, what those use, and the files that it read. #}

{# By id, what is known of each node as it stands in the warehouse, and for one that this command does not build, its
   `changes` since. The `fresh` ones are built by this command: by default, all that an earlier one left unfinished. #}
{% macro _lineage(nodes, fresh=none) %}
    {% set nodes = tieout._stored_nodes(nodes) %}
    {% set logged, lineage = tieout._last_builds(nodes), {} %}
    {% set now = (logged.values() | map(attribute='started_in') | max or 0) + 1 %}
    {% set unnoted = tieout._code_before_notes() if fresh is not none and nodes | rejectattr('unique_id', 'in', logged)
        | rejectattr('unique_id', 'in', fresh) | list else {} %}
    {% for node in nodes %}
        {% set last, code = logged.get(node.unique_id, {}), tieout._code_of(tieout._compiled_into(node)) %}
        {% set hash, uses = tieout._code_hash(code, ['file', 'options', 'table']), tieout._noted_uses(code) %}
        {% set changes = tieout._changed_parts(dict(uses, file=hash), dict(last.uses, file=last.code),
            flags.WHICH == 'test') if last.code else tieout._edits(code, unnoted, ['path']).values() | sum(start=[]) %}
        {% if (node.unique_id in fresh if fresh is not none else last and last.started_in != last.built_in) %}
            {% set files = tieout._receipt_of(node).identity or none %}
            {# A check holds its run, and dbt does not hash a large seed, so each build of either is a change. #}
            {% set is_changed = changes or not last.code or last.files != files
                or tieout._meta_of(node).kind in tieout._check_kinds() or node.checksum.name == 'path' %}
            {% set state = {'is_fresh': true, 'code': hash, 'uses': uses, 'files': files, 'is_changed': is_changed,
                'started_in': now, 'built_in': now, 'changed_in': now if is_changed else last.changed_in} %}
        {% else %}
            {% set state = dict(last, is_fresh=false, changes=changes) %}
        {% endif %}
        {% do lineage.update({node.unique_id: state}) %}
    {% endfor %}
    {{ return(lineage) }}
{% endmacro %}


{# Whether its last build ended well. #}
{% macro _stands(state) %}
    {{ return(state.built_in and state.built_in == state.started_in) }}
{% endmacro %}


{# The uses of a node and of what is compiled into it. A path may name the night, so it is held only against one that
   was written under the same --vars. #}
{% macro _noted_uses(code) %}
    {% set uses, given = {}, tieout._once('graph', 'vars', tieout._md5_of, invocation_args_dict.get('vars') or {}) %}
    {% for parts in code.values() %}
        {% for part, hash in parts.items() if part not in ('file', 'options', 'table') %}
            {% set name = 'path ' ~ given if part == 'path' else part %}
            {% do uses.update({name: uses.get(name, '') ~ hash}) %}
        {% endfor %}
    {% endfor %}
    {{ return(uses) }}
{% endmacro %}


{# What earlier commands noted of these nodes. #}
{% macro _last_builds(nodes) %}
    {% set builds, found = nodes and tieout._readable_history('tieout_builds'), {} %}
    {% set query %}
        select node, started_in, case when state = 'built' then run_number end, changed_in, code, vars, files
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
    {% for node, started_in, built_in, changed_in, code, vars, files in (run_query(query).rows if builds else []) %}
        {% do found.update({node: {
            'started_in': started_in | int, 'built_in': built_in | int, 'changed_in': changed_in | int,
            'code': code, 'uses': fromjson(vars or '{}'), 'files': files,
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


{# A check's records from that run on, the oldest first. #}
{% macro _records_since(name, run_number) %}
    {% set query %}
        select batch, verdict, findings, warnings from {{ tieout._readable_history('tieout_runs') }}
        where name = {{ tieout._literal(name) }} and run_number >= {{ run_number }}
        order by run_number
    {% endset %}
    {% set records = [] %}
    {% for batch, verdict, findings, warnings in run_query(query).rows %}
        {% do records.append({'batch': batch, 'verdict': verdict, 'findings': fromjson(findings or '[]'),
            'warnings': fromjson(warnings or '[]')}) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}
