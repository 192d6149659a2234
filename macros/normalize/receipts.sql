{# For `tieout watch`: normalize's SQL for a table, as it is and as it would read `fetched_rows` instead. #}
{% macro _offer_fetching(source, sql) %}
    {% set layout, columns = source.table.layout, [] %}
    {% for cell in source.table.cells %}
        {% do columns.append(layout.cells[cell.column.name].column) if cell.column.name in layout.cells %}
    {% endfor %}
    {% do tieout._ask_plugin('fetching', {
        'model': this.render(),
        'own': sql,
        'sql': sql | replace(tieout._landed_files(layout), 'fetched_rows'),
        'columns': columns,
    }) if not layout.fields %}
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
