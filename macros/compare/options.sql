{# The checks on compare's options that need the inputs' columns. #}

{% macro _resolve_fields(spec, fields) %}
    {% do tieout._expect(fields is mapping, 'fields', fields,
        "options by column, such as {'amount': {'tolerance': 0.01}}") %}
    {% for name, options in fields.items() %}
        {% set place = 'fields.' ~ name %}
        {% set column = tieout._columns_named(spec, 'fields', [name | string])[0] %}
        {% do tieout._check_options(place, options, ['tolerance', 'relative_tolerance'],
            ['trim', 'ignore_case', 'sensitive']) %}
        {% for option, value in options.items() if value is not none and value is not false and not column.is_gone
            and (option == 'sensitive' or column not in spec.unshared) %}
            {% set place = place ~ '.' ~ option %}
            {% if option != 'sensitive' and column.ignored and column not in spec.by %}
                {% do tieout._fail(place ~ ' has no effect, because the column is in ignore. Remove one of the two.') %}
            {% elif option in ('trim', 'ignore_case') and column.type.family != 'text' %}
                {% do tieout._fail(place ~ ' is for text, and the column is ' ~ column.type.name ~ '. Remove it.') %}
            {% elif 'tolerance' in option and (not spec.key or column in spec.key) %}
                {% do tieout._fail(place ~
                    ' needs a key that pairs the rows first, and cannot be on a key column. Set key, or remove it.') %}
            {% endif %}
            {% do column.update({option: tieout._bound(place, option, value, column.type)
                if 'tolerance' in option else value}) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# A tolerance as exact SQL: a number, or for times a number of seconds. #}
{% macro _bound(place, option, value, type) %}
    {% if tieout._is_number(type) %}
        {% set literal = tieout._decimal_literal(value) %}
        {% do tieout._expect(literal and literal | length <= 22, place, value,
            'a number from 0 up with at most 20 digits, such as 0.01') %}
        {{ return(literal) }}
    {% elif not (tieout._is_time(type) and option == 'tolerance') %}
        {% do tieout._fail(place ~ ' does not apply to a column of type ' ~ type.name
            ~ ". Make it a number with normalize's type, or remove the option.") %}
    {% endif %}
    {% set units = {'microsecond': '0.000001', 'millisecond': '0.001', 'second': '1', 'minute': '60', 'hour': '3600',
        'day': '86400', 'week': '604800'} %}
    {% set span = modules.re.fullmatch('(\\d{1,9}(?:\\.\\d{1,9})?) *(' ~ units | join('|') ~ ')s?',
        value | string | trim | lower) %}
    {% do tieout._expect(span, place, value, "a time such as '2 seconds', in " ~ units | join('s, ') ~ 's') %}
    {{ return(tieout._cast(span.group(1), tieout._decimal(19, 9)) ~ ' * ' ~ units[span.group(2)]) }}
{% endmacro %}


{# The names that field_diffs and summary put beside the key and `by` columns. #}
{% macro _result_names() %}
    {{ return(['field', 'left_value', 'right_value', 'delta', 'pattern', 'side', 'outcome', 'reason', 'row_count']) }}
{% endmacro %}


{% macro _check_roles(spec) %}
    {% set taken = tieout._result_names()
        + tieout._each('total_@', spec.totals | map(attribute='name') | map('lower')) %}
    {% for role in ('key', 'by', 'totals') %}
        {% for column in spec[role] %}
            {% set subject = role ~ " names '" ~ column.name ~ "', " %}
            {% if column.sensitive %}
                {% do tieout._fail(subject
                    ~ 'which is sensitive, and its values would show in the results. Choose another column.') %}
            {% elif role != 'totals' and column.name | lower in taken %}
                {% do tieout._fail(subject
                    ~ "a name reserved for a column of tieout's own results. Rename it on both sides.") %}
            {% elif role == 'key' and column.ignored %}
                {% do tieout._fail(subject ~ 'which is also in ignore. Remove one of the two.') %}
            {% elif role == 'totals' %}
                {% do column.update({'total_type': tieout._total_type(subject,
                    [column.left.type, column.right.type])}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% if not spec.key and not spec.fields %}
        {% do tieout._fail('every column is in ignore or is not shared, so nothing would be compared. '
            ~ 'Set key, or ignore less.') %}
    {% endif %}
{% endmacro %}


{% macro _total_type(subject, types) %}
    {% set scales = [] %}
    {% for type in types %}
        {% if not tieout._is_number(type) %}
            {% do tieout._fail(subject ~ 'which is ' ~ type.name
                ~ " and cannot be added up. Make it a number with normalize's type.") %}
        {% endif %}
        {% do scales.append(10 if type.family == 'float' else type.scale) %}
    {% endfor %}
    {{ return(tieout._type('numeric') if none in scales else tieout._decimal(38, scales | max)) }}
{% endmacro %}


{% macro _check_checks(spec) %}
    {% for name, sql in spec.checks.items() %}
        {% for word in modules.re.findall('(?<![\\w."`])[A-Za-z_]\\w*(?![\\w."`]| *\\()', tieout._without_literals(sql))
            if not modules.re.search('(?i)\\b[ab]\\.', sql) %}
            {% if tieout._find_column(spec.columns, word) %}
                {% do tieout._fail('checks.' ~ name ~ " does not say whose '" ~ word ~ "' it means. Write a." ~ word
                    ~ ' for the left row, or b.' ~ word ~ ' for the right.') %}
            {% endif %}
        {% endfor %}
        {% for alias, quoted,
            bare in modules.re.findall('(?i)(?<![\\w."`])([ab])\\.(?:["`]([^"`]+)["`](?!["`])|(\\w+))',
            tieout._without_literals(sql)) %}
            {% set input = spec.left if alias | lower == 'a' else spec.right %}
            {% if tieout._find_column(input.columns, quoted or bare) is none %}
                {% do tieout._fail('checks.' ~ name ~ ' reads ' ~ alias ~ '.' ~ (quoted or bare) ~ ', but ' ~ input.name
                    ~ ' has no such column.'
                    ~ tieout._hint(quoted or bare, input.columns | map(attribute='name') | list)) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
