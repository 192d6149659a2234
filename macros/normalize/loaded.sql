{# On PostgreSQL, `tieout load` lands an export in its source's table, and keeps a record of it in tieout_loads. #}

{# The record of a source's last load; none if its table is not one that `tieout load` made. It has a `failure`, or the
   `landing` and the `receipt` that the plugin would give. #}
{% macro _load_of(source) %}
    {{ return(tieout._once('loads', source.unique_id, tieout._find_load, source)
        if target.type == 'postgres' and source.resource_type == 'source' and tieout._export_options(source)
        else none) }}
{% endmacro %}


{% macro _find_load(source) %}
    {% set relation = tieout._relation_of(source) %}
    {% do return(none) if '_number_cells' not in tieout._describe(relation) | map('first') %}
    {% set loads = relation.incorporate(path={'identifier': 'tieout_loads'}) %}
    {% set record = tieout._describe(loads) | list and tieout._value_of('select record from ' ~ loads.render()
        ~ ' where table_name = (parse_ident(' ~ tieout._literal(relation.render()) ~ '))[3]') %}
    {{ return(fromjson(record) if record else {'failure': 'has no record in ' ~ loads.render()}) }}
{% endmacro %}


{% macro _loads_of(node) %}
    {{ return(tieout._map(tieout._load_of, tieout._parents(node)) | select | list) }}
{% endmacro %}


{# What the plugin would give on DuckDB, unless the table does not hold what this build would read there. #}
{% macro _loaded_landing(source, wanted) %}
    {% set load, options = tieout._load_of(source), tieout._export_options(source) %}
    {% set name = source.source_name ~ '.' ~ source.name %}
    {% set is_dated = '{as_of' in options.get('path') ~ options.get('control_file') %}
    {% set doubt = load.failure if 'failure' in load
        else 'had other options in meta.tieout' if load.options != tieout._md5_of(options)
        else 'was for the batch ' ~ load.batch ~ ', not ' ~ tieout._as_of()
            if is_dated and load.batch != tieout._as_of() %}
    {% if doubt %}
        {% do tieout._fail('the last load of ' ~ name ~ ' ' ~ doubt ~ '. Run `tieout load ' ~ name
            ~ "`, with this build's --vars.") %}
    {% endif %}
    {% set age = [name ~ ' was last loaded for the batch ' ~ load.batch ~ '.']
        if load.batch < tieout._as_of() else [] %}
    {% set landing = fromjson(tojson(load.landing)) %}
    {% do tieout._resolve_headers(landing, wanted) %}
    {{ return(dict(landing, table=tieout._relation_of(source).render(), source=name, warnings=age + load.warnings)) }}
{% endmacro %}


{# Finds those that the reader was not asked for. #}
{% macro _resolve_headers(landing, headers) %}
    {% for header in headers if header not in landing.resolved %}
        {% set names = tieout._names_of(landing.columns) %}
        {% set known, bare = tieout._map(tieout._bare_name, names), tieout._bare_name(header) %}
        {% do landing.resolved.update({header: names[known.index(bare)] if known.count(bare) == 1 else header}) %}
    {% endfor %}
{% endmacro %}


{% macro _loaded_rows(landing, cells, own) -%}
    select
        {%- for cell in cells %}
            {%- set file = landing.lacking.get(cell.column.name) %}
            {%- set layout = {'cells': {}, 'files': [{'name': file}]} if file else {'cells': landing.cells} %}
        {{ tieout._aliased(tieout._landed_cell(layout, cell), cell.alias) }},
        {%- endfor %}
        {{ tieout._list(own) }}
    from {{ landing.table }}{{ '\n    where false' if flags.EMPTY }}
{%- endmacro %}


{% macro _bare_name(name) %}
    {{ return(modules.re.sub('[\\s_]+', '', name | string | lower)) }}
{% endmacro %}
