{# What normalize tells those who read its model: repair, compare, watch and the plugin. #}

{# Options in a form that the manifest can hold, for `tieout repair`. A dictionary becomes pairs, as a map's keys may
   be numbers or none. dbt is still parsing, so nothing here may fail. #}
{% macro _storable(value) %}
    {% if value is undefined %}
        {{ return(none) }}
    {% elif value is none or value is boolean or (value is integer and value | abs < 2 ** 63) %}
        {{ return(value) }}
    {% elif value is string or (value.render is defined and value.render is callable) or value is not sequence %}
        {{ return(value ~ '') }}
    {% elif value is mapping %}
        {{ return({'pairs': tieout._storable(value.items() | list)}) }}
    {% endif %}
    {{ return(tieout._map(tieout._storable, value)) }}
{% endmacro %}


{# What this SQL reads, in case it is handed to compare. #}
{% macro _note_normalized(sql, relation, in_utc, gone) %}
    {% set node = tieout._node_of(relation) %}
    {% if node and tieout._meta_of(graph.nodes.get(model.unique_id)).get('kind') != 'normalize' %}
        {% set name = (node.source_name ~ '.' if node.resource_type == 'source' else '') ~ node.name %}
        {% do tieout._remembered('normalized').update(
            {sql | trim: {'id': node.unique_id, 'name': name, 'sql': sql | trim, 'in_utc': in_utc, 'gone': gone}}) %}
    {% endif %}
{% endmacro %}


{# For `tieout watch`: the SQL for a table, as it is and as it would read `fetched_rows` instead. #}
{% macro _offer_fetching(sql, layout, cells) %}
    {% set landed = tieout._map(layout.cells.get, cells | map(attribute='column.name')) | select %}
    {% do tieout._ask_plugin('fetching', {'model': this.render(), 'columns': landed | map(attribute='column') | list,
        'own': sql, 'sql': sql | replace(tieout._landed_files(layout), 'fetched_rows')}) if not layout.fields %}
{% endmacro %}


{# A post-hook: the model now stands, so its receipt is filed and files that nothing reads are cleared. A table's
   compiled SQL shows whether the model is normalize alone. #}
{% macro _keep_landed() %}
    {% if execute and tieout._has_plugin() %}
        {% set source = graph.sources.get(model.depends_on.nodes | first) %}
        {% set sql = model.get('compiled_code') if source and tieout._export_options(source).get('table') else none %}
        {# A model that calls normalize twice has this hook twice. #}
        {% do tieout._once('kept', this.render(), tieout._ask_plugin, 'keep',
            {'model': this.render(), 'is_empty': flags.EMPTY is true, 'sql': sql}) %}
    {% endif %}
{% endmacro %}
