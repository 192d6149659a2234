{# What a table keeps of an input, which must be rows and no export that is yet to be read. #}
{% macro _record_of(place, relation) %}
    {% do tieout._check_relation(place, relation) %}
    {% set node = tieout._node_of(relation) %}
    {% do tieout._expect(node, place, relation.render(), 'a ref() or a source()') %}
    {% if tieout._is_export(node, relation) %}
        {% do tieout._fail('the source ' ~ node.source_name ~ '.' ~ node.name
            ~ ' has meta.tieout, which only tieout.normalize reads. Pass a model made by that, or its call.') %}
    {% endif %}
    {{ return({'id': node.unique_id, 'name': node.name}) }}
{% endmacro %}
