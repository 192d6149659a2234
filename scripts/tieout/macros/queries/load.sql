{# Lands a source and checks its controls, as the `models` that read it would. Returns the `query` of its rows, their
   `columns` in PostgreSQL's spelling, and the `record` from which `_loaded_landing` makes a landing again. #}
{% macro _load_plan(source, models) %}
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


{# After `_load_plan`, the `inputs` for the run log and, unless it `is_broken`, the `receipt`. #}
{% macro _load_receipt(is_broken) %}
    {% set request = {'model': this.render(), 'is_broken': is_broken, 'is_empty': is_broken} %}
    {% do tieout._ask_plugin('keep', request) %}
    {{ return({'inputs': tieout._ask_plugin('inputs', request), 'receipt': tieout._ask_plugin('receipt', request)}) }}
{% endmacro %}


{# The headers that a model of normalize or entries reads. A common column of entries may be missing from the file,
   unless the user has named it. #}
{% macro _columns_read(node) %}
    {% set columns, read = {}, [] %}
    {% for name, stored in dict(dict(tieout._meta_of(node).mapping.pairs).columns or {}).get('pairs', []) %}
        {% do columns.update({name: dict(stored.pairs) if stored is mapping else {}}) %}
    {% endfor %}
    {% set common = {} if tieout._entry_columns() | reject('in', columns) | list else tieout._entry_columns() %}
    {% set named = [] %}
    {% for name, options in columns.items()
        if name not in common or options | reject('in', ['type', 'format']) | list %}
        {% do named.append(name) %}
    {% endfor %}
    {% do tieout._share_option(columns, 'decimal_mark', ['net', 'gross', 'fee', 'original_amount', 'credit', 'debit'])
        if common %}
    {% for name, options in columns.items() %}
        {% do read.append({
            'source': options.get('from', name) | string,
            'decimal_mark': options.get('decimal_mark'),
            'is_wanted': name in named,
        }) if not options.get('sql') %}
    {% endfor %}
    {{ return(read) }}
{% endmacro %}


{# Every column under its own header, where PostgreSQL takes that as a name. `_number_cells` has a digit for each:
   1 where the cell held a real number with a point, which a decimal comma must not misread. #}
{% macro _table_to_load(landing) %}
    {% set table = {'columns': [], 'cells': {}, 'lacking': {}, 'stored': {}} %}
    {% set cells, values, digits, layouts = [], [], [], [] %}
    {% for layout in landing.layouts %}
        {% do layouts.append(dict(layout, is_sparse=true)) %}
        {% for column in landing.columns if column.name not in layout.cells and not layout.is_sparse %}
            {% do table.lacking.setdefault(column.name, layout.files[0].name) %}
        {% endfor %}
    {% endfor %}
    {% for column in landing.columns %}
        {% set alias, type = '_column_' ~ loop.index, tieout._loaded_type(column.type) %}
        {% set stored = alias if column.name.encode() | length > 63
            or modules.re.fullmatch('|_.*|[cx]m(in|ax)|ctid|tableoid', column.name) else column.name %}
        {% do cells.append({'column': column, 'alias': alias, 'decimal_mark': none}) %}
        {% do values.append("'\\x' || hex(" ~ alias ~ ')' if type == 'bytea'
            else tieout._as_text(alias, column.type) if type == 'text' else alias) %}
        {% set has_numbers = [] %}
        {% for layout in layouts if column.type.family == 'text' and column.name in layout.cells %}
            {% set landed = layout.cells[column.name] %}
            {% do has_numbers.append(true) if landed.is_number or tieout._is_number(tieout._type(landed.type)) %}
        {% endfor %}
        {% if has_numbers %}
            {% do cells.append({'column': column, 'alias': alias ~ '_comma', 'decimal_mark': ','}) %}
            {% do digits.append('if(' ~ alias ~ ' <> ' ~ alias ~ "_comma, '1', '0')") %}
        {% endif %}
        {% do table.stored.update({stored: type}) %}
        {% do table.columns.append({'name': column.name, 'type': type}) %}
        {% do table.cells.update({column.name: {'column': stored, 'type': type,
            'is_number': 'substr(_number_cells, ' ~ digits | length ~ ", 1) = '1'" if has_numbers else none}}) %}
    {% endfor %}
    {% set whole = dict(landing, layouts=layouts) %}
    {% do table.stored.update({'_file': 'text', '_row': 'bigint', '_fault': 'text', '_skipped': 'text',
        '_number_cells': 'text'}) %}
    {% do values.extend(['_file', '_row', '_fault', '_skipped' if landing.is_settlement else 'null',
        'concat(' ~ digits | join(', ') ~ ')' if digits else 'null']) %}
    {{ return(dict(table, query='select ' ~ values | join(', ') ~ ' from (' ~ (tieout._entries_once(whole, cells)
        if landing.is_settlement else tieout._landed_rows(whole, cells)) ~ ')')) }}
{% endmacro %}


{# As PostgreSQL's catalog spells it. What it has no type for goes as text. #}
{% macro _loaded_type(type) %}
    {% if type.family == 'decimal' or type.family == 'integer' and type.name not in ('smallint', 'integer', 'bigint') %}
        {{ return('numeric(' ~ type.precision ~ ',' ~ type.scale ~ ')') }}
    {% elif type.family == 'integer' or type.name in ('boolean', 'date', 'uuid', 'json') %}
        {{ return(type.name) }}
    {% endif %}
    {{ return({
        'float': 'real', 'double': 'double precision', 'time': 'time without time zone',
        'timestamp': 'timestamp without time zone', 'timestamptz': 'timestamp with time zone',
        'blob': 'text' if type.get('is_text') else 'bytea',
    }.get(type.name, 'text')) }}
{% endmacro %}
