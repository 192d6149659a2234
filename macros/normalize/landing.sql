{# The SQL side of the Python plugin, which lands an export as Parquet. #}

{# A source's meta.tieout. dbt would let a table's replace its source's, where these add up. #}
{% macro _export_options(source) %}
    {% set options = {} %}
    {% for meta in (source.source_meta, source.meta, source.config.get('meta') or {})
        if meta.get('tieout') is not none %}
        {% do tieout._expect(meta.tieout is mapping, tieout._export_place(source), 'no dictionary',
            'options such as {path: exports/orders.csv}') %}
        {% do options.update(meta.tieout) %}
    {% endfor %}
    {{ return(options) }}
{% endmacro %}


{% macro _export_place(source) %}
    {{ return(source.source_name ~ '.' ~ source.name ~ ': meta.tieout') }}
{% endmacro %}


{# Other engines have no plugin. There the same source is a table, which `tieout load` or something else has filled. #}
{% macro _is_export(node, relation) %}
    {% set options = tieout._export_options(node) if node and node.resource_type == 'source' else {} %}
    {% if not options or target.type == 'duckdb' or tieout._load_of(node) %}
        {{ return(options != {}) }}
    {% elif options.get('trailer') or options.get('control_file') %}
        {% do tieout._fail(tieout._export_place(node) ~ ' declares a control, which only a DuckDB target can check'
            ~ (', or `tieout load`. Run that.' if target.type == 'postgres' else '. Remove it for this target.')) %}
    {% elif not tieout._exists(relation) %}
        {% do tieout._fail(tieout._export_place(node) ~ ' is read only on DuckDB. On ' ~ target.type
            ~ ', load the export into the table ' ~ relation.render()
            ~ (' with `tieout load`.' if target.type == 'postgres' else '.')) %}
    {% endif %}
    {{ return(false) }}
{% endmacro %}


{# `wanted` are the headers that the model reads. They also show which row is the header. #}
{% macro _land(source, wanted, may_lack=false) %}
    {% set place, options = tieout._export_place(source), tieout._export_options(source) %}
    {% if tieout._load_of(source) %}
        {{ return(tieout._loaded_landing(source, wanted)) }}
    {% endif %}
    {% do tieout._check_export(place, options) %}
    {% set landing = tieout._ask_plugin('land', {'source': place, 'options': options, 'wanted': wanted,
        'may_lack': may_lack, 'model': this.render(), 'as_of': tieout._as_of()}) %}
    {% set kind = tieout._export_kind(landing) %}
    {% do landing.update({'warnings': landing.warnings + kind.warnings(landing)}) if kind.warnings %}
    {% for warning in landing.warnings %}
        {% do exceptions.warn(model.name ~ ': ' ~ warning) %}
    {% endfor %}
    {{ return(tieout._typed_landing(landing)) }}
{% endmacro %}


{% macro _export_kind(landing) %}
    {% for flag, kind in tieout._export_kinds().items() if landing.get(flag) %}
        {{ return(kind) }}
    {% endfor %}
    {{ return({'rows': tieout._landed_rows, 'marks': []}) }}
{% endmacro %}


{% macro _check_export(place, options) %}
    {% if not tieout._has_plugin() %}
        {% do tieout._fail(place
            ~ ' needs the Python package. Install it, and add `plugins: [{module: tieout.plugin}]` to the profile.') %}
    {% endif %}
    {% do tieout._check_options(place, options,
        tieout._once('plugin', 'options', tieout._ask_plugin, 'option_names')) %}
    {% if tieout._holds_secret(options) %}
        {% do tieout._fail(place ~ ' ' ~ tieout._holds_secret(options)) %}
    {% endif %}
{% endmacro %}


{# The options travel in SQL, which dbt logs, so a secret among them is stopped here. Returns what to say of it. #}
{% macro _holds_secret(options) %}
    {% set path = options.get('path', '') | string %}
    {% set is_file_url = modules.re.match('(s3a?|sftp|gc?s|az|abfss?)://', path) %}
    {% if not modules.re.fullmatch('\\w+', options.get('url_env', 'unset') | string)
        or '://' in path and not is_file_url %}
        {{ return('takes no URL but one of files, with s3://, sftp://, gs:// or az://. '
            ~ "Put a database's URL in an environment variable, and its name in url_env (--url-env).") }}
    {% elif not modules.re.fullmatch('\\w+', options.get('credentials_env', 'unset') | string) or is_file_url
        and modules.re.search('(?i)://[^/]*:(?!\\d+/).*@|://[^/]*:[^/]*@|[?&](x-\\w+-|sig|token|pass|se=|sv=)', path) %}
        {{ return('takes no password or signature in a URL. Put credentials in environment variables, such as '
            ~ 'AWS_SECRET_ACCESS_KEY or SFTP_PASSWORD. credentials_env (--credentials-env) sets their prefix.') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _typed_landing(landing) %}
    {% for column in landing.columns %}
        {% do column.update({'type': tieout._type(column.type)}) %}
    {% endfor %}
    {{ return(landing) }}
{% endmacro %}


{# One query for each layout of columns among the files. #}
{% macro _landed_rows(landing, cells) %}
    {% set queries = [] %}
    {# As an enum, a file's name takes one byte in each row of compare's join. #}
    {% set file_type = 'enum(' ~ tieout._literals(landing.layouts | sum(attribute='files', start=[])
        | map(attribute='name') | sort(case_sensitive=true)) ~ ')' %}
    {% for layout in landing.layouts %}
        {% set items = [] %}
        {% for cell in cells %}
            {% do items.append(tieout._aliased(tieout._landed_cell(layout, cell), cell.alias)) %}
        {% endfor %}
        {% set names = [] %}
        {% for file in layout.files %}
            {% do names.append(tieout._literal(file.name)) %}
        {% endfor %}
        {% do items.extend([
            'cast(' ~ tieout._of_file(names) ~ ' as ' ~ file_type ~ ') ' ~ tieout._of_this_batch() ~ ' as _file',
            'file_row_number + 1 as _row' if layout.is_copy else '_row',
            tieout._null_text() ~ ' as _fault' if layout.is_copy else '_fault',
        ] + tieout._named(layout.marks.values(), layout.marks | list)) %}
        {% do queries.append('select\n        ' ~ tieout._list(items) ~ '\n    from ' ~ tieout._landed_files(layout)
            ~ ' ' ~ tieout._of_this_batch() ~ ('\n    where false' if flags.EMPTY else '')) %}
    {% endfor %}
    {{ return(queries | join('\n    union all\n    ')) }}
{% endmacro %}


{# Left on, hive_partitioning would let a folder named amt=9 overwrite the column amt. A file's statistics leave NaN
   out, and without can_have_nan DuckDB would take a NaN for a number between the least and the greatest. #}
{% macro _landed_files(layout) %}
    {% set files = 'read_parquet([' ~ tieout._literals(layout.files | map(attribute='parquet'))
        ~ '], can_have_nan = true, hive_partitioning = false)' %}
    {% set items = [] %}
    {% for name in layout.files[0].constants %}
        {% set values = [] %}
        {% for file in layout.files %}
            {% do values.append('null' if file.constants[name] is none else tieout._literal(file.constants[name])) %}
        {% endfor %}
        {% do items.append(tieout._aliased(tieout._cast(tieout._of_file(values), 'text'), name)) %}
    {% endfor %}
    {% for name, field in layout.fields.items() %}
        {% set steps = [tieout._identifier(field.column)] %}
        {% for key in field.path %}
            {% do steps.append('[' ~ tieout._literal(key) ~ ']') %}
        {% endfor %}
        {% do items.append(tieout._aliased(steps | join, name)) %}
    {% endfor %}
    {{ return('(select *, file_index, file_row_number, ' ~ items | join(', ') ~ ' from ' ~ files ~ ')'
        if items else files) }}
{% endmacro %}


{# Of one value for each file of a layout, the row's own. #}
{% macro _of_file(values) %}
    {{ return(values[0] if values | length == 1 else '[' ~ values | join(', ') ~ '][cast(file_index as bigint) + 1]') }}
{% endmacro %}


{% macro _landed_cell(layout, cell) %}
    {% set landed = layout.cells.get(cell.column.name) %}
    {% if landed is none %}
        {% if not layout.is_sparse %}
            {% do tieout._fail(layout.files[0].name ~ ": no column '" ~ cell.column.name
                ~ "', which the other files have. Export it again, or narrow the path.") %}
        {% endif %}
        {{ return(tieout._cast('null', 'text' if cell.is_class else cell.column.type)) }}
    {% endif %}
    {% set type = tieout._type(landed.type) %}
    {% if cell.is_class %}
        {{ return(tieout._cell_class(type, landed)) }}
    {% endif %}
    {% set stored = tieout._identifier(landed.column) %}
    {% set value = stored if type == cell.column.type else tieout._as_text(stored, type) %}
    {# A cell that holds a real number has a point, whatever the mark in the text cells around it. #}
    {% if cell.decimal_mark == ',' and cell.column.type.family == 'text'
        and (landed.is_number or tieout._is_number(type)) %}
        {{ return(tieout._case([(landed.is_number or 'true', 'replace(' ~ value ~ ", '.', ',')")], value, none)) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
