{# What a check's inputs hold, and never reached it. #}

{# The parts of its exports that no reader took, as findings. #}
{% macro _unread_parts(check) %}
    {% set receipts = tieout._map(tieout._receipt_of, tieout._with_ancestors([check])) %}
    {% set messages = receipts | map(attribute='unread') | select | sum(start=[]) %}
    {{ return(tieout._findings_of('unread', messages | map('trim', '.'))) }}
{% endmacro %}


{# A user's model between normalize and a check, or a second normalize, can swallow rejected lines, as a sum by group
   does. Returns how many it did, and a message that says where they are. #}
{% macro _unseen_rejects(check) %}
    {% set ours = tieout._of_kind(tieout._ancestors(check).values(), ['normalize', 'rollup']) + [check]
        if tieout._kind_of(check).has_sides else [] %}
    {% set sides = tieout._stored_nodes(tieout._map(tieout._parents, ours) | sum(start=[])) %}
    {% set between, readers = [], [] %}
    {% for side in sides | unique(true, 'unique_id') if not tieout._meta_of(side).kind %}
        {% set above = tieout._readers_above(side) %}
        {% do between.append(side) if above %}
        {% do readers.extend(above | reject('in', sides)) %}
    {% endfor %}
    {% set rejected = tieout._map(tieout._rejects_in, readers | unique(true, 'unique_id')) | select | list %}
    {% set passed_on = tieout._map(tieout._rejects_in, between if rejected else []) | select %}
    {% set rows = rejected | sum(attribute='rows') - passed_on | sum(attribute='rows') %}
    {{ return({'rows': [rows, 0] | max, 'message': rows ~ (' rejected line' if rows == 1 else ' rejected lines')
        ~ ' never reached the check: see ' ~ rejected | join(' and ', 'first')}) }}
{% endmacro %}


{# The normalize models that feed this one through the user's own. #}
{% macro _readers_above(node) %}
    {% set found, waiting = {}, [node] %}
    {% for each in waiting %}
        {% for parent in tieout._parents(each) if parent.unique_id not in found %}
            {% do found.update({parent.unique_id: parent}) %}
            {% do waiting.append(parent) if not tieout._meta_of(parent).kind %}
        {% endfor %}
    {% endfor %}
    {{ return(tieout._stored_nodes(tieout._of_kind(found.values(), ['normalize']))) }}
{% endmacro %}


{# How many `rows` of a model are rejected, and where the `first` is; none if there are none. #}
{% macro _rejects_in(node) %}
    {% set relation = tieout._relation_of(node) %}
    {% set names = tieout._names_of(tieout._columns_of(relation)) %}
    {% set query %}
        select
            count(*) over (),
            {{ tieout._to_text('_file') ~ ', _row' if '_file' in names and '_row' in names else "'', 0" }},
            {{ '_reason' if '_reason' in names else "''" }}
        from {{ relation }} where _outcome = 'rejected' order by 2, 3 limit 1
    {% endset %}
    {% for rows, file, row, reason in (run_query(query).rows if '_outcome' in names else []) %}
        {{ return({'rows': rows | int,
            'first': node.name ~ ' (' ~ (file ~ ', row ' ~ row ~ ': ' if file else '') ~ reason ~ ')'}) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
