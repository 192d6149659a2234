{# normalize's `columns`, checked, as a list with every default filled in. #}
{% macro _column_specs(columns) %}
    {% do tieout._expect(columns is mapping and columns, 'columns', columns,
        "options by column, such as {'amount': {'type': 'decimal(18,2)'}}") %}
    {% set specs = {} %}
    {% for name, options in columns.items() %}
        {% do tieout._expect(name is string and name | trim, 'a name in columns', name, 'text') %}
        {% if name | lower in specs %}
            {% do tieout._fail("columns has '" ~ name ~ "' twice but for letter case. Rename one.") %}
        {% elif tieout._is_reserved(name) %}
            {% do tieout._fail("columns has '" ~ name
                ~ "', a name that tieout uses itself. Give it another, and read it with 'from'.") %}
        {% endif %}
        {% do specs.update({name | lower: tieout._column_spec(name, {} if options is none else options)}) %}
    {% endfor %}
    {{ return(specs.values() | list) }}
{% endmacro %}


{# The `input` of a column that is read is the type of its source, once that is found. #}
{% macro _column_spec(name, given) %}
    {% set place = 'columns.' ~ name %}
    {% set options = tieout._options('column', given, place) %}
    {% set column = dict(
        options,
        name=name,
        place=place,
        source=name if options.from is none else options.from,
        input=options.sql and tieout._type('unknown'),
        type=tieout._type(options.type),
        is_untyped=given.get('type') is none,
        like=options.like and tieout._type(options.like),
        strict=options.strict or options.like is not none,
        null_if=options.null_if if options.null_if is sequence and options.null_if is not string else [options.null_if],
        minor_units=none if options.minor_units is false else options.minor_units
    ) %}
    {% for option, holds, wanted in [
        ('from', column.sql is none, "the name of a column, and not given with 'sql'"),
        ('sql', column.sql is string and column.sql | trim, 'a SQL expression'),
        ('like', column.like and column.like.family not in ('json', 'other') and column.type.family == 'text',
            "a type such as 'bigint', other than json, and not given with 'type'"),
        ('repeated_hour', column.timezone, "'earlier' or 'later', with a timezone"),
        ('timezone', column.timezone is string and column.timezone in modules.pytz.all_timezones_set,
            "the name of a zone, such as 'Europe/Berlin' or 'UTC'"),
    ] if options[option] is not none %}
        {% do tieout._expect(holds, place ~ '.' ~ option, options[option], wanted) %}
    {% endfor %}
    {% for names, families, example in [
        (['format'], ['date', 'timestamp', 'timestamptz'], 'date'),
        (['timezone'], ['timestamp', 'timestamptz'], 'timestamp'),
        (['decimal_mark', 'minor_units', 'negative'], ['integer', 'decimal', 'float'], 'decimal(18,2)'),
        (['keep_empty'], ['text'], 'text'),
    ] if column.type.family not in families and (column.like or column.type).family not in families %}
        {% for option in names if given.get(option) is not none and given[option] is not false %}
            {% do tieout._fail(place ~ '.' ~ option ~ ' does not apply to the type ' ~ column.type.name
                ~ ". Set a type such as '" ~ example ~ "', or remove it.") %}
        {% endfor %}
    {% endfor %}
    {{ return(column) }}
{% endmacro %}


{# The timestamp columns that are known to be in UTC. dbt is still parsing, so nothing here may fail. #}
{% macro _columns_in_utc(columns) %}
    {{ return((columns if columns is mapping else {}).items() | selectattr(1, 'mapping') | selectattr('1.timezone')
        | map('first') | map('lower') | list) }}
{% endmacro %}


{# all_columns: normalize's `columns` as the source has them tonight. One that is not listed is read as it is stored,
   and a listed one that is `gone` is left out, for compare to find. #}
{% macro _found_columns(relation, listed) %}
    {% set specs = tieout._column_specs(listed) %}
    {% set landing = tieout._landing_of(relation, specs, may_lack=true) %}
    {% set available = landing.columns if landing else tieout._columns_of(relation) %}
    {% set columns, gone, used = {}, [], [] if landing else ['_file', '_row'] %}
    {% set by_name = tieout._by_name(available) %}
    {% for column in specs %}
        {% set found = not column.sql and tieout._source_column(column, by_name, landing) %}
        {% do used.append(found.name) if found %}
        {% do columns.update({column.name: listed[column.name]}) if found or column.sql or not available
            else gone.append(column.name | lower) %}
    {% endfor %}
    {% set taken, has_types = listed | map('lower') | list, not landing or landing.get('has_nulls', false) %}
    {% for column in available if column.name not in used %}
        {% set name = column.name ~ ('_' if column.name | lower in taken or tieout._is_reserved(column.name) else '') %}
        {% do columns.update({name: {'from': column.name, 'type': column.type.name} if column.type.family != 'text'
            else {'from': column.name, 'keep_empty': has_types, 'strict': has_types}}) %}
        {% do landing.resolved.update({column.name: column.name}) if landing %}
    {% endfor %}
    {{ return({'columns': columns, 'landing': landing, 'gone': gone}) }}
{% endmacro %}
