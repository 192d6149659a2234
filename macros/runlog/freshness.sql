{# The one place that says whether a verdict still stands. It goes by content, and never by a file's time. #}

{# Why a check and these of its results are not what today's project makes of today's inputs; empty if they are. #}
{% macro _why_stale(check, lineage, results=[]) %}
    {% set causes, own = [], lineage[check.unique_id] %}
    {% set latest = lineage.values() | map(attribute='changed_in') | select | max or 0 %}
    {% for node in tieout._stored_nodes(tieout._with_ancestors([check] + results)) | sort(attribute='name')
        if not lineage[node.unique_id].is_fresh and not tieout._is_deferred(node) %}
        {% set state = lineage[node.unique_id] %}
        {# Files that arrive after the check was built are no fault of it. #}
        {% do causes.extend(tieout._changed_exports(node) if own.is_fresh else []) %}
        {% if state.started_in != state.built_in %}
            {% do causes.append('the last build of ' ~ node.name ~ ' failed, or ran on no rows') %}
        {% elif state.changes %}
            {% do causes.append(tieout._change_in_words(node.name, state.changes)) %}
        {% elif state.built_in and node.config.materialized != 'view' and latest > state.built_in %}
            {% for id, above in tieout._ancestors(node).items()
                if (lineage.get(id, {}).changed_in or 0) > state.built_in %}
                {% do causes.append(above.name ~ ' has changed since ' ~ node.name ~ ' was built') %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% do causes.extend(tieout._noted_since(check, own.built_in)) if own.built_in and not (causes or own.is_fresh) %}
    {{ return(causes if causes | length <= 6 else causes[:5] + ['and ' ~ (causes | length - 5) ~ ' more']) }}
{% endmacro %}


{# What the hooks found when an earlier command built the check, or have seen since. #}
{% macro _noted_since(check, built_in) %}
    {% set name = tieout._name_of(check) %}
    {% set query %}
        select distinct model from {{ tieout._history('tieout_builds') }}
        where name = {{ tieout._literal(name) }} and change = 'unknown' and run_number > {{ built_in }}
        order by 1
    {% endset %}
    {% set stale = tieout._records_since(name, built_in)[:1] | selectattr('verdict', '==', 'stale') %}
    {{ return(stale | sum(attribute='warnings', start=[])
        + tieout._map('{} has been built again since {}'.format, run_query(query).rows | map('first'), check.name)) }}
{% endmacro %}


{# The parts of a node's identity of which both have a hash, and not the same. A command that only reads need not
   repeat the build's --vars, and without them it cannot tell what the options came to. #}
{% macro _changed_parts(now, then, only_reads) %}
    {% set unknown = [] %}
    {% for part in then if only_reads and part.startswith('--vars ') and part not in now %}
        {% do unknown.extend(['var ' ~ part[7:], 'options']) %}
    {% endfor %}
    {{ return(now.items() | selectattr(0, 'in', then) | rejectattr(0, 'in', unknown) | reject('in', then.items())
        | map('first') | list) }}
{% endmacro %}


{# By name, the changed parts of each node whose `code` is not as a record has it. #}
{% macro _edits(code, logged, ignored=[]) %}
    {% set edits = {} %}
    {% for name, parts in code.items() if name in logged %}
        {% set changes = tieout._changed_parts(parts, logged[name], true) | reject('in', ignored) | list %}
        {% do edits.update({name: changes}) if changes %}
    {% endfor %}
    {{ return(edits) }}
{% endmacro %}


{% macro _change_in_words(name, parts) %}
    {% set values = modules.re.findall('(?m)^(?:var|env) (.*)', parts | join('\n')) %}
    {{ return(name ~ ' was built with another value of ' ~ values | join(' and ') if values
        else 'a macro that ' ~ name ~ ' calls has changed since it was built' if parts == ['macros']
        else 'the code or options of ' ~ name ~ ' have changed since it was built') }}
{% endmacro %}
