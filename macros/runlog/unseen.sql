{# What a check's inputs hold, and never reached it. #}

{# The parts of its exports that no reader took, as findings. #}
{% macro _unread_parts(check) %}
    {% set messages = [] %}
    {% for node in tieout._with_ancestors([check]) if tieout._reads_export(node) %}
        {% do messages.extend((tieout._receipt(tieout._relation_of(node)) or {}).get('unread', [])) %}
    {% endfor %}
    {{ return(tieout._findings_of('unread', messages | map('trim', '.'))) }}
{% endmacro %}


{# A user's model between normalize and a check, or a second normalize, can swallow rejected lines, as a sum by group
   does. Returns how many it did, and a message that says where they are. #}
{% macro _unseen_rejects(check) %}
    {% set sides, between, readers, tally, places = [], [], {}, {'rows': 0}, [] %}
    {% for node in (tieout._with_ancestors([check]) if tieout._kind_of(check).has_sides else [])
        if node.unique_id == check.unique_id or tieout._meta_of(node).get('kind') in ('normalize', 'rollup') %}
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
    {{ return({'rows': tally.rows, 'message': tally.rows ~ (' rejected line' if tally.rows == 1 else ' rejected lines')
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
