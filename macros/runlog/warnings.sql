{# What limits the worth of a verdict, and so stands in its own line. No key or value may get in here. #}

{% macro _batch_warnings(batch) %}
    {% set shared = tieout._shared_origin(batch.header.left.id, batch.header.right.id) %}
    {% set warnings = ['both sides read ' ~ shared] if shared else [] %}
    {% if batch.standing == 'stuck' %}
        {% do warnings.append('stuck export, as the input files have been the same since ' ~ batch.same_files_as) %}
    {% elif batch.standing == 'late' %}
        {% do warnings.append('late batch, older than ' ~ batch.later) %}
    {% endif %}
    {{ return(warnings) }}
{% endmacro %}


{# The file or table that is held against itself; none if there is none. #}
{% macro _shared_origin(left_id, right_id) %}
    {% set sides = [] %}
    {% for id in (left_id, right_id) if id in graph.nodes or id in graph.sources %}
        {% set node = graph.nodes.get(id) or graph.sources[id] %}
        {% set files = tieout._reads_export(node)
            and (tieout._receipt(tieout._relation_of(node)) or {}).get('origins') %}
        {% set tables = (tieout._meta_of(node).get('kind') == 'normalize' and tieout._parents(node) or [node])
            | map(attribute='relation_name') | map('string') | sort %}
        {% set options = tieout._export_options(node) if node.resource_type == 'source' else {} %}
        {% do sides.append({'name': node.name, 'tables': tables,
            'files': {tieout._md5_of(options): node.name} if options else files or {}}) %}
    {% endfor %}
    {% if sides | length < 2 %}
        {{ return(none) }}
    {% endif %}
    {% for origin, name in sides[0].files.items() if origin in sides[1].files %}
        {{ return(name) }}
    {% endfor %}
    {{ return(sides[0].name if left_id == right_id
        else sides[0].tables | join(' and ') | replace('"', '') if sides[0].tables == sides[1].tables else none) }}
{% endmacro %}


{# In dbt's output, where no test need be there to show them. #}
{% macro _say_findings(check, result) %}
    {% set found = result.findings | map(attribute='message') | list %}
    {% for warning in result.warnings or [] if warning in found or not warning.startswith(('stuck', 'late')) %}
        {% do tieout._say(check.name ~ (' is stale: ' if result.verdict == 'stale' else ': ' if warning in found
            else ': warning: ') ~ warning ~ '.') %}
    {% endfor %}
    {% for side in ('left', 'right') if result.get('counts', {}).get(side, {}).get('rejected') %}
        {% set counts = result.counts[side] %}
        {% if counts.rejected == tieout._rows_but(counts, ['dropped', 'not_checked']) or result.get('refusals', [])
            | selectattr('side', '==', side) | selectattr('reason', '==', 'rejected') | list %}
            {% do tieout._say(check.name ~ ': ' ~ counts.rejected ~ ' of '
                ~ tieout._rows_but(counts, ['dropped', 'not_checked']) ~ ' rows on the ' ~ side ~ ' were rejected. '
                ~ tieout._commonest_rejection(check.node, side)) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The detail quotes a cell, so it is shown and kept out of the run log. compare has masked it if the field is
   sensitive. #}
{% macro _commonest_rejection(check, side) %}
    {% set is_compare = check.config.meta.tieout.kind == 'compare' %}
    {% set query = tieout._each(
        "select _@_reason, min(_@_detail) from {} where _@_outcome = 'rejected'" if is_compare
        else "select _reason, null from {} where _side = '@' and _outcome = 'rejected'", [side])[0] %}
    {% set reason, detail = run_query(query.format(tieout._relation_of(check))
        ~ ' group by 1 order by count(*) desc, 1 limit 1').rows[0] %}
    {{ return('The commonest reason is ' ~ reason ~ (', as in ' ~ tojson(detail[:200]) if detail else '')
        ~ ". Mend the export, or the column's options in normalize.") }}
{% endmacro %}
