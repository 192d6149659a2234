{# The model, seed, snapshot or source behind a ref() or source(); none for any other relation. #}
{% macro _node_of(relation) %}
    {% set rendered, parents = relation.render(), tieout._parents(model) %}
    {% for node in parents | selectattr('resource_type', '==', 'source') | list + parents
        if rendered in (node.relation_name, (node.get('defer_relation') or {}).get('relation_name')) %}
        {{ return(node) }}
    {% endfor %}
    {{ return(tieout._scratch().get('nodes', {}).get(rendered)) }}
{% endmacro %}


{# What one of our macros noted in a node's config.meta. #}
{% macro _meta_of(node) %}
    {{ return(((node.config.get('meta') or {}).get('tieout') or {}) if node else {}) }}
{% endmacro %}


{% macro _check_relation(place, relation) %}
    {% set is_relation = relation is not string and relation is not none and relation.render is defined %}
    {% do tieout._expect(is_relation, place, relation, "a ref() or a source(), such as ref('orders__a')") %}
    {% if relation.is_cte %}
        {% set name = relation.identifier | replace('__dbt__cte__', '') %}
        {% do tieout._fail(name ~ " is ephemeral, so its columns cannot be read. Give it materialized='view'.") %}
    {% endif %}
{% endmacro %}


{# A command builds relations and drops none, so only a yes is remembered. #}
{% macro _exists(relation) %}
    {% set known, name = tieout._remembered('relations'), relation.render() %}
    {% do known.update({name: true}) if name not in known and tieout._is_in_catalog(relation) %}
    {{ return(known.get(name, false)) }}
{% endmacro %}


{% macro _names_of(columns) %}
    {{ return(columns | map(attribute='name') | list) }}
{% endmacro %}


{# Warehouses differ on letter case in names, so ours never depends on it. #}
{% macro _find_column(columns, name) %}
    {% for column in columns if column.name | lower == name | lower %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# The same for many names: by each in lower case. #}
{% macro _by_name(columns) %}
    {{ return(dict(zip(tieout._names_of(columns) | map('lower'), columns) | list | reverse)) }}
{% endmacro %}


{% macro _required_column(place, name, holder, columns) %}
    {% set column = tieout._find_column(columns, name) %}
    {% do tieout._fail(place ~ " names '" ~ name ~ "', which " ~ holder ~ ' lacks.'
        ~ tieout._hint(name, tieout._names_of(columns))) if column is none %}
    {{ return(column) }}
{% endmacro %}


{# The columns that normalize adds. They describe a row and are never compared. #}
{% macro _own_columns() %}
    {{ return(['_file', '_row', '_outcome', '_reason', '_detail']) }}
{% endmacro %}


{# A node's relation, for one that lies above this model but is not its own ref(). #}
{% macro _relation_of(node) %}
    {% if node.resource_type == 'source' and (node.config.get('external_location')
        or 'external_location' in dict(node.source_meta, **node.meta)) %}
        {{ return(api.Relation.create(external=node.relation_name)) }}
    {% endif %}
    {{ return(tieout._relation_at(node.defer_relation if tieout._is_deferred(node) else node)) }}
{% endmacro %}


{% macro _relation_at(place) %}
    {% set quoted = place.relation_name[-1] in '"`' %}
    {{ return(api.Relation.create(
        database=place.database, schema=place.schema, identifier=place.get('identifier') or place.alias,
        quote_policy={'database': quoted, 'schema': quoted, 'identifier': quoted}
    )) }}
{% endmacro %}


{# Whether ref() leads to the node's relation in the state that --defer names. This is dbt's own rule. #}
{% macro _is_deferred(node) %}
    {{ return((node.get('defer_relation') or {}).get('relation_name') and node.unique_id not in selected_resources
        and (invocation_args_dict.get('favor_state') or not tieout._exists(tieout._relation_at(node)))) }}
{% endmacro %}


{# Names that the generated SQL has its own use for. #}
{% macro _is_reserved(name) %}
    {% set internal = '_(side|fault|rule|problem|pair|copy|verdict|skipped|(key|field|print)_\\d+)' %}
    {{ return(name | lower in tieout._own_columns() or modules.re.fullmatch(internal, name | lower) is not none) }}
{% endmacro %}


{# The node behind a macro's argument, which another of our macros must have made. #}
{% macro _parent_of_kind(relation, kind, node=none) %}
    {% do tieout._check_relation('the argument', relation) %}
    {% set parent = node or tieout._node_of(relation) %}
    {% do tieout._fail(relation.identifier ~ ' is not made by tieout.' ~ kind ~ '. Pass the ref() of a model that is.')
        if tieout._meta_of(parent).get('kind') != kind %}
    {{ return(parent) }}
{% endmacro %}


{% macro _parents(node) %}
    {% set parents = [] %}
    {% for id in (node.get('depends_on') or {}).get('nodes', []) | unique(true) %}
        {% do parents.append(graph.nodes.get(id) or graph.sources.get(id)) %}
    {% endfor %}
    {{ return(parents | select | list) }}
{% endmacro %}


{# Every node and source that this one is made from, by id. #}
{% macro _ancestors(node, found=none) %}
    {% set found = {} if found is none else found %}
    {% for parent in tieout._parents(node) if parent.unique_id not in found %}
        {% do found.update({parent.unique_id: parent}) %}
        {% do tieout._ancestors(parent, found) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{% macro _with_ancestors(nodes) %}
    {% set found = {} %}
    {% for node in nodes %}
        {% do tieout._ancestors(node, found).update({node.unique_id: node}) %}
    {% endfor %}
    {{ return(found.values() | list) }}
{% endmacro %}
