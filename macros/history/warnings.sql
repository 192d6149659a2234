{# What limits the worth of a verdict, and so stands in its own line. No key or value may get in here. #}

{% macro _batch_warnings(batch) %}
    {% set warnings = batch.header.get('currency_warnings', []) | list %}
    {% set shared = tieout._shared_origin(batch.header.left.id, batch.header.right.id) %}
    {% do warnings.append('both sides read ' ~ shared) if shared %}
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
        {% set tables = (tieout._parents(node) or [node]) | map(attribute='relation_name') | map('string') | sort %}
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


{# A user's model between normalize and a check, or a second normalize, can swallow rejected lines, as a sum by group
   does. Returns how many it did, and a warning that says where they are. #}
{% macro _unseen_rejects(check) %}
    {% set sides, between, readers, tally, places = [], [], {}, {'rows': 0}, [] %}
    {% for node in (tieout._with_ancestors([check]) if tieout._check_kinds()[check.config.meta.tieout.kind].has_sides
        else []) if node.unique_id == check.unique_id or tieout._meta_of(node).get('kind') in ('normalize', 'rollup') %}
        {% do sides.extend(tieout._stored_nodes(tieout._parents(node))) %}
    {% endfor %}
    {% for side in sides | unique(true, 'unique_id')
        if not tieout._meta_of(side).get('kind') and tieout._readers_above(side) %}
        {% do between.append(side) %}
        {% do readers.update(tieout._readers_above(side)) %}
    {% endfor %}
    {% for reader in readers.values() | reject('in', sides) %}
        {% set rejects = tieout._rejects_in(reader) %}
        {% do tieout._count(tally, 'rows', rejects.rows) %}
        {% do places.append(reader.name ~ rejects.first) if rejects.rows %}
    {% endfor %}
    {% for side in between if places %}
        {% do tieout._count(tally, 'rows', -tieout._rejects_in(side).rows) %}
    {% endfor %}
    {{ return({'rows': tally.rows, 'warning': tally.rows ~ (' rejected line' if tally.rows == 1 else ' rejected lines')
        ~ ' never reached the check: see ' ~ places | join(' and ')} if tally.rows > 0 else {'rows': 0}) }}
{% endmacro %}


{# The normalize models that feed this one through the user's own. #}
{% macro _readers_above(node) %}
    {% set readers, seen, waiting = {}, {}, [node] %}
    {% for each in waiting %}
        {% for parent in tieout._parents(each) if parent.unique_id not in seen %}
            {% set kind = tieout._meta_of(parent).get('kind') %}
            {% do seen.update({parent.unique_id: true}) %}
            {% do readers.update({parent.unique_id: parent})
                if kind == 'normalize' and tieout._stored_nodes([parent]) %}
            {% do waiting.append(parent) if not kind %}
        {% endfor %}
    {% endfor %}
    {{ return(readers) }}
{% endmacro %}


{% macro _rejects_in(node) %}
    {% set relation = tieout._relation_of(node) %}
    {% set names = tieout._columns_of(relation) | map(attribute='name') | list %}
    {% set where = [tieout._cast('_file', 'text'), '_row'] if '_file' in names and '_row' in names else ["''", '0'] %}
    {% set query = 'select count(*) over (), ' ~ where | join(', ') ~ ', ' ~ ('_reason' if '_reason' in names else "''")
        ~ ' from ' ~ relation ~ " where _outcome = 'rejected' order by 2, 3 limit 1" %}
    {% for rows, file, row, reason in (run_query(query).rows if '_outcome' in names else []) %}
        {{ return({'rows': rows | int,
            'first': ' (' ~ (file ~ ', row ' ~ row ~ ': ' if file else '') ~ reason ~ ')'}) }}
    {% endfor %}
    {{ return({'rows': 0}) }}
{% endmacro %}


{# They are discrepancies, like the rejected lines that the check saw. #}
{% macro _count_unseen(result, check) %}
    {% set unseen = tieout._unseen_rejects(check) %}
    {% if unseen.rows %}
        {% do tieout._count(result, 'rows_checked', unseen.rows) %}
        {% do tieout._count(result, 'discrepancies', unseen.rows) %}
        {% do result.update({'warnings': result.get('warnings', []) + [unseen.warning],
            'verdict': 'refused' if result.verdict == 'refused' else 'differed'}) %}
    {% endif %}
{% endmacro %}


{# In dbt's output, where no test need be there to show them. #}
{% macro _say_findings(check, result) %}
    {% for warning in result.warnings or [] if result.verdict == 'stale' or not warning.startswith(('stuck', 'late')) %}
        {% do tieout._say(check.name ~ (' is stale: ' if result.verdict == 'stale' else ': warning: ')
            ~ warning ~ '.') %}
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
