{# What the reader counted for a model when it was built; none if it reads no export. Its `node` spares a search. #}
{% macro _receipt(relation, node=none) %}
    {% for node in ([] if target.type != 'postgres' else [node] if node else tieout._tieout_models())
        if node.relation_name == relation.render() %}
        {{ return(tieout._loaded_receipt(tieout._loads_of(node))) }}
    {% endfor %}
    {{ return(tieout._ask_plugin('receipt', {'model': relation.render()}) if tieout._has_plugin() else none) }}
{% endmacro %}


{% macro _exports_of(node) %}
    {% set exports = [] %}
    {% for source in tieout._parents(node) if source.resource_type == 'source' and tieout._export_options(source) %}
        {% set options = tieout._export_options(source) %}
        {% do exports.append(options) if not tieout._holds_secret(options) %}
    {% endfor %}
    {{ return(exports) }}
{% endmacro %}


{% macro _reads_export(node) %}
    {{ return(tieout._meta_of(node).kind in ('normalize', 'compare')
        and (tieout._exports_of(node) if tieout._has_plugin() else tieout._loads_of(node)) != []) }}
{% endmacro %}


{% macro _receipt_of(node) %}
    {{ return(tieout._reads_export(node) and tieout._receipt(tieout._relation_of(node), node) or {}) }}
{% endmacro %}


{# How a model's exports differ today from what it was built from. #}
{% macro _changed_exports(node) %}
    {% do return([]) if not tieout._reads_export(node) %}
    {% if tieout._has_plugin() %}
        {% set receipt = tieout._ask_plugin('receipt',
            {'model': node.relation_name, 'exports': tieout._exports_of(node), 'as_of': tieout._as_of()}) or {} %}
        {{ return(tieout._map('{} since {} was built'.format, receipt.get('changes', []), node.name)) }}
    {% endif %}
    {% set now = tieout._loaded_receipt(tieout._loads_of(node)) %}
    {% set then = tieout._last_builds([node]).get(node.unique_id, {}).get('files') %}
    {{ return(['the last load for ' ~ node.name ~ ' failed'] if not now
        else ['other files have been loaded since ' ~ node.name ~ ' was built'] if now.identity != then else []) }}
{% endmacro %}


{# The same as the plugin's for a model, of these loads; none if one failed. #}
{% macro _loaded_receipt(loads) %}
    {% set receipts, origins = loads | map(attribute='receipt') | select | list, {} %}
    {% for receipt in receipts %}
        {% do origins.update(receipt.origins) %}
    {% endfor %}
    {{ return({'rows': receipts | sum(attribute='rows'), 'changed_files': 0, 'origins': origins,
        'unread': receipts | map(attribute='unread') | select | sum(start=[]),
        'identity': receipts | map(attribute='identity') | join(' ')} if loads and receipts | length == loads | length
        else none) }}
{% endmacro %}
