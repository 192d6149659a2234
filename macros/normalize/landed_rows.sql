{# The query of a landed export's `cells`, with one select for each layout of columns among the files. A cell has its
   `column` and `alias`, and may have a `decimal_mark`, or ask for its class alone. #}
{% macro _landed_rows(landing, cells) -%}
    {#- As an enum, a file's name takes one byte in each row of compare's join. -#}
    {%- set names = landing.layouts | sum(attribute='files', start=[]) | map(attribute='name') -%}
    {%- set file_type = 'enum(' ~ tieout._literals(names | sort(case_sensitive=true)) ~ ')' -%}
    {%- for layout in landing.layouts -%}
    {%- set file = tieout._of_file(layout.files | map(attribute='name') | list) -%}
    {{ '\n    union all\n    ' if not loop.first }}select
        {%- for cell in cells %}
        {{ tieout._aliased(tieout._landed_cell(layout, cell), cell.alias) }},
        {%- endfor %}
        cast({{ file }} as {{ file_type }}) {{ tieout._of_this_batch() }} as _file,
        {{ 'file_row_number + 1 as ' if layout.is_copy }}_row,
        {{ tieout._null_text() ~ ' as ' if layout.is_copy }}_fault
        {%- for mark in tieout._named(layout.marks.values(), layout.marks | list) %},
        {{ mark }}
        {%- endfor %}
    from {{ tieout._landed_files(layout) }} {{ tieout._of_this_batch() }}{{ '\n    where false' if flags.EMPTY }}
    {%- endfor -%}
{% endmacro %}


{# Left on, hive_partitioning would let a folder named amt=9 overwrite the column amt. A file's statistics leave NaN
   out, and without can_have_nan DuckDB would take a NaN for a number between the least and the greatest. #}
{% macro _landed_files(layout) -%}
    {%- set files = layout.view or 'read_parquet([' ~ tieout._literals(layout.files | map(attribute='parquet'))
        ~ '], can_have_nan = true, hive_partitioning = false)' -%}
    {%- do return(files) if not (layout.files[0].constants or layout.fields) -%}
    (select *, file_index, file_row_number
    {%- for name in layout.files[0].constants -%}
        {%- set values = tieout._map(dict.get, layout.files | map(attribute='constants'), name) -%}
        , {{ tieout._aliased(tieout._to_text(tieout._of_file(values)), name) }}
    {%- endfor -%}
    {%- for name, field in layout.fields.items() -%}
        {%- set path = tieout._each('[@]', tieout._map(tieout._literal, field.path)) | join -%}
        , {{ tieout._aliased(tieout._identifier(field.column) ~ path, name) }}
    {%- endfor %} from {{ files }})
{%- endmacro %}


{# Of one text for each file of a layout, the row's own. #}
{% macro _of_file(texts) %}
    {% set values = [] %}
    {% for text in texts %}
        {% do values.append('null' if text is none else tieout._literal(text)) %}
    {% endfor %}
    {{ return('[' ~ values | join(', ') ~ '][cast(file_index as bigint) + 1]' if values[1:] else values[0]) }}
{% endmacro %}


{% macro _landed_cell(layout, cell) %}
    {% set column, landed = cell.column, layout.cells.get(cell.column.name) %}
    {% if not landed %}
        {% do tieout._fail(layout.files[0].name ~ ": no column '" ~ column.name
            ~ "', which the other files have. Export it again, or narrow the path.") if not layout.is_sparse %}
        {{ return(tieout._cast('null', 'text' if cell.is_class else column.type)) }}
    {% endif %}
    {% set type, stored = tieout._type(landed.type), tieout._identifier(landed.column) %}
    {% do return(tieout._cell_class(type, landed)) if cell.is_class %}
    {% set value = stored if type == column.type else tieout._as_text(stored, type) %}
    {# A cell that holds a real number has a point, whatever the mark in the text cells around it. #}
    {% if cell.decimal_mark == ',' and column.type.family == 'text' and (landed.is_number or tieout._is_number(type)) %}
        {{ return(tieout._case([(landed.is_number or 'true', 'replace(' ~ value ~ ", '.', ',')")], value, none)) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
