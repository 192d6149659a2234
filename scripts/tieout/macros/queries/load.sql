{# Lands a source and checks its controls, as the `models` that read it would. Returns the `query` of its rows, their
   `columns` in PostgreSQL's spelling, and the `record` from which `_loaded_landing` makes a landing again. #}
{% macro _command_load(source, models) %}
    {% set readers = [] %}
    {% for node in models if tieout._meta_of(node).get('kind') == 'normalize'
        and node.depends_on.nodes | unique(true) | list == [source.unique_id] %}
        {% do readers.append(tieout._columns_read(node)) %}
    {% endfor %}
    {% set read = readers | sum(start=[]) %}
    {% set landing = tieout._land(source,
        read | selectattr('is_wanted') | map(attribute='source') | unique(true) | list) %}
    {% do tieout._resolve_headers(landing, read | map(attribute='source') | list) %}
    {% set marks = [] %}
    {% for columns in readers or [[]] if tieout._control_marks(landing, columns) not in marks %}
        {% do tieout._check_controls(landing, columns) %}
        {% do marks.append(tieout._control_marks(landing, columns)) %}
    {% endfor %}

    {% set table = tieout._table_to_load(landing) %}
    {% set statements = landing.is_settlement and tieout._value_of("select coalesce(to_json(list(read)), '[]') from ("
        ~ tieout._statements_read(landing.statements) ~ ') as read') %}
    {{ return({'query': table.query, 'columns': table.stored, 'record': {
        'batch': tieout._as_of(),
        'options': tieout._md5_of(tieout._export_options(source)),
        'warnings': landing.warnings,
        'statements': statements or none,
        'landing': {
            'columns': table.columns, 'cells': table.cells, 'lacking': table.lacking, 'resolved': landing.resolved,
            'is_file': landing.is_file, 'is_settlement': landing.is_settlement, 'checked_marks': marks,
            'controls': landing.controls | selectattr('column') | unique(true, 'column') | list,
        },
    }}) }}
{% endmacro %}


{# After `_command_load`, the `inputs` for the run log and, unless it `is_broken`, the `receipt`. #}
{% macro _command_load_receipt(is_broken) %}
    {% set request = {'model': this.render(), 'is_broken': is_broken, 'is_empty': is_broken} %}
    {% do tieout._ask_plugin('keep', request) %}
    {{ return({'inputs': tieout._ask_plugin('inputs', request), 'receipt': tieout._ask_plugin('receipt', request)}) }}
{% endmacro %}
