{# What limits the worth of a verdict, and so stands in its own line. No key or value may get in here. #}

{% macro _batch_warnings(batch) %}
    {% set shared = tieout._shared_origin(batch.header.left.id, batch.header.right.id) %}
    {{ return([
        shared and 'both sides read ' ~ shared,
        batch.standing == 'stuck'
            and 'stuck export, as the input files have been the same since ' ~ batch.same_files_as,
        batch.standing == 'late' and 'late batch, older than ' ~ batch.later,
    ] | select | list) }}
{% endmacro %}


{# The file or table that is held against itself; none if there is none. #}
{% macro _shared_origin(left_id, right_id) %}
    {% set left, right = tieout._map(tieout._origins, [left_id, right_id]) %}
    {% do return(none) if not (left and right) %}
    {% for origin, name in left.files.items() if origin in right.files %}
        {{ return(name) }}
    {% endfor %}
    {{ return(left.name if left_id == right_id
        else left.tables | join(' and ') | replace('"', '') if left.tables == right.tables else none) }}
{% endmacro %}


{% macro _origins(id) %}
    {% set node = graph.nodes.get(id) or graph.sources.get(id) %}
    {% do return(none) if not node %}
    {% set tables = tieout._meta_of(node).kind == 'normalize' and tieout._parents(node) or [node] %}
    {% set options = node.resource_type == 'source' and tieout._export_options(node) %}
    {{ return({'name': node.name, 'tables': tables | map(attribute='relation_name') | map('string') | sort,
        'files': {tieout._md5_of(options): node.name} if options else tieout._receipt_of(node).origins or {}}) }}
{% endmacro %}


{# In dbt's output, where no test need be there to show them. #}
{% macro _say_findings(check, result) %}
    {% set found = result.findings | map(attribute='message') | list %}
    {% for warning in result.warnings or [] if warning in found or not warning.startswith(('stuck', 'late')) %}
        {% do tieout._say(check.name ~ (' is stale: ' if result.verdict == 'stale' else ': ' if warning in found
            else ': warning: ') ~ warning ~ '.') %}
    {% endfor %}
    {% for side in ('left', 'right') if result.get('counts', {}).get(side, {}).get('rejected') %}
        {% set rejected = result.counts[side].rejected %}
        {% set checked = tieout._rows_but(result.counts[side], ['dropped', 'not_checked']) %}
        {% if rejected == checked or result.get('refusals', [])
            | selectattr('side', '==', side) | selectattr('reason', '==', 'rejected') | list %}
            {% do tieout._say('{}: {} of {} rows on the {} were rejected. {}'.format(
                check.name, rejected, checked, side, tieout._commonest_rejection(check.node, side))) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The detail quotes a cell, so it is shown and kept out of the run log. compare has masked it if the field is
   sensitive. #}
{% macro _commonest_rejection(check, side) %}
    {% set table = tieout._relation_of(check) %}
    {% set query %}
        {% if check.config.meta.tieout.kind == 'compare' %}
        select _{{ side }}_reason, min(_{{ side }}_detail) from {{ table }} where _{{ side }}_outcome = 'rejected'
        {% else %}
        select _reason, null from {{ table }} where _side = '{{ side }}' and _outcome = 'rejected'
        {% endif %}
        group by 1 order by count(*) desc, 1 limit 1
    {% endset %}
    {% set reason, detail = run_query(query).rows[0] %}
    {{ return('The commonest reason is ' ~ reason ~ (', as in ' ~ tojson(detail[:200]) if detail else '')
        ~ ". Mend the export, or the column's options in normalize.") }}
{% endmacro %}
