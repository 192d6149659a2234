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


{% macro _column_spec(name, options) %}
    {% set place = 'columns.' ~ name %}
    {% do tieout._check_options(
        place, options,
        ['from', 'type', 'map', 'null_if', 'format', 'timezone', 'repeated_hour', 'decimal_mark', 'minor_units',
            'negative', 'sql', 'like'],
        ['trim', 'keep_empty', 'strict']
    ) %}
    {% set null_if = options.get('null_if') %}
    {% set column = {
        'name': name,
        'place': place,
        'source': options.get('from', name),
        'sql': options.get('sql'),
        'type': tieout._type(options.get('type', 'text')),
        'map': options.get('map') or {},
        'trim': options.get('trim', false),
        'keep_empty': options.get('keep_empty', false),
        'like': options.get('like') and tieout._type(options.like),
        'strict': options.get('strict') or options.get('like') is not none,
        'null_if': [] if null_if is none else null_if if null_if is sequence and null_if is not string else [null_if],
        'formats': tieout._names(place ~ '.format', options.get('format')),
        'timezone': options.get('timezone'),
        'repeated_hour': options.get('repeated_hour'),
        'decimal_mark': options.get('decimal_mark'),
        'minor_units': none if options.get('minor_units') is false else options.get('minor_units'),
        'negative': options.get('negative'),
        'currency': none,
        'is_untyped': 'type' not in options,
    } %}
    {% for option, holds, wanted in [
        ('from', column.source is string and column.sql is none, "the name of a column, and not given with 'sql'"),
        ('sql', column.sql is string and column.sql | trim, 'a SQL expression'),
        ('like', column.like and column.like.family not in ('json', 'other') and column.type.family == 'text',
            "a type such as 'bigint', other than json, and not given with 'type'"),
        ('map', column.map is mapping, "a dictionary such as {'PAID': 'paid'}"),
        ('decimal_mark', column.decimal_mark in ('.', ','), "'.' or ','"),
        ('negative', column.negative in ('DR', 'CR'), "'DR' or 'CR', whichever marks a negative amount"),
        ('repeated_hour', column.repeated_hour in ('earlier', 'later') and column.timezone,
            "'earlier' or 'later', with a timezone"),
        ('timezone', column.timezone is string and column.timezone in modules.pytz.all_timezones_set,
            "the name of a zone, such as 'Europe/Berlin' or 'UTC'"),
    ] if options.get(option) is not none %}
        {% do tieout._expect(holds, place ~ '.' ~ option, options[option], wanted) %}
    {% endfor %}
    {% for option, families, example in [
        ('format', ['date', 'timestamp', 'timestamptz'], 'date'),
        ('timezone', ['timestamp', 'timestamptz'], 'timestamp'),
        ('decimal_mark', ['integer', 'decimal', 'float'], 'decimal(18,2)'),
        ('minor_units', ['integer', 'decimal', 'float'], 'decimal(18,2)'),
        ('negative', ['integer', 'decimal', 'float'], 'decimal(18,2)'),
        ('keep_empty', ['text'], 'text'),
    ] if options.get(option) is not none and options[option] is not false
        and column.type.family not in families and (column.like or column.type).family not in families %}
        {% do tieout._fail(place ~ '.' ~ option ~ ' does not apply to the type ' ~ column.type.name
            ~ ". Set a type such as '" ~ example ~ "', or remove it.") %}
    {% endfor %}
    {{ return(column) }}
{% endmacro %}


{# The timestamp columns that are known to be in UTC. dbt is still parsing, so nothing here may fail. #}
{% macro _columns_in_utc(columns) %}
    {% set names = [] %}
    {% for name, options in (columns if columns is mapping else {}).items()
        if options is mapping and options.get('timezone') %}
        {% do names.append(name | string | lower) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
