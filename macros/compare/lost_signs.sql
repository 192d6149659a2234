{# A user's model that sums or renames an amount loses its sign. Warns where that could hide a difference, and returns
   the warnings. #}
{% macro _lost_currencies(spec) %}
    {% set nodes, lost = tieout._map(tieout._node_of, [spec.left.relation, spec.right.relation]), [] %}
    {% for node, input in zip(nodes, [spec.left, spec.right]) if tieout._meta_of(node).get('kind') != 'normalize'
        and tieout._signs_above([node]) and not tieout._signs_in(input.relation) %}
        {% do lost.append(input.name) %}
    {% endfor %}
    {% set signs = tieout._signs_above(nodes)
        if lost and not tieout._currency_columns(spec.key + spec.fields, [{'name': ''}]) else [] %}
    {% do return([]) if signs | length < 2 %}
    {% set warning = 'the exports have amounts in ' ~ signs | join(' and ') ~ ', but ' ~ lost | join(' and ')
        ~ ' lost the signs, so currencies were not compared. Give them a column named currency' %}
    {% do exceptions.warn(model.name ~ ': ' ~ warning ~ '.') %}
    {{ return([warning]) }}
{% endmacro %}


{% macro _signs_above(nodes) %}
    {% set signs = [] %}
    {% for node in tieout._with_ancestors(nodes | select) if tieout._meta_of(node).get('kind') == 'normalize' %}
        {% do signs.extend(tieout._signs_in(tieout._relation_of(node))) %}
    {% endfor %}
    {{ return(signs | unique | sort) }}
{% endmacro %}


{# The signs that a relation's read rows note for its number columns. #}
{% macro _signs_in(relation) %}
    {% set columns, notes = tieout._columns_of(relation), [] %}
    {% for column in columns if tieout._is_number(column.type) %}
        {% do notes.append(tieout._noted_currency(column.name, '_detail') ~ ' as sign_' ~ loop.index) %}
    {% endfor %}
    {% if not (notes and tieout._find_column(columns, '_detail') and tieout._find_column(columns, '_outcome')) %}
        {{ return([]) }}
    {% endif %}
    {% set query = 'select distinct ' ~ notes | join(', ') ~ ' from ' ~ relation.render() ~ ' where _outcome is null' %}
    {{ return(run_query(query).rows | map('list') | sum(start=[]) | select | list) }}
{% endmacro %}
