{# The checks on compare's options that need the inputs' columns. #}

{% macro _resolve_fields(spec, fields) %}
    {% for name, options in fields.items() %}
        {% set column = tieout._column_named(name, spec, 'fields') %}
        {% for option, value in tieout._options('field', options, 'fields.' ~ name).items()
            if value is not none and value is not false and not column.is_gone %}
            {% set place = 'fields.' ~ name ~ '.' ~ option %}
            {% if option == 'sensitive' %}
                {% do column.update(sensitive=true) %}
            {% elif not column.is_unshared %}
                {% do column.update({option: tieout._field_option(spec, column, place, option, value)}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro _field_option(spec, column, place, option, value) %}
    {% set is_bound = 'tolerance' in option %}
    {% if column.ignored and column not in spec.by %}
        {% do tieout._fail(place ~ ' has no effect, because the column is in ignore. Remove one of the two.') %}
    {% elif not is_bound and column.type.family != 'text' %}
        {% do tieout._fail(place ~ ' is for text, and the column is ' ~ column.type.name ~ '. Remove it.') %}
    {% elif is_bound and (not spec.key or column in spec.key) %}
        {% do tieout._fail(place
            ~ ' needs a key that pairs the rows first, and cannot be on a key column. Set key, or remove it.') %}
    {% endif %}
    {{ return(tieout._bound(place, option, value, column.type) if is_bound else value) }}
{% endmacro %}


{# A tolerance as exact SQL: a number, or for times a number of seconds. #}
{% macro _bound(place, option, value, type) %}
    {% if tieout._is_number(type) %}
        {% set literal = tieout._decimal_literal(value) %}
        {% do tieout._expect(literal and literal | length <= 22, place, value,
            'a number from 0 up with at most 20 digits, such as 0.01') %}
        {% do tieout._expect(option == 'tolerance' or value | float < 1, place, value,
            'a share below 1, such as 0.01 for 1%') %}
        {{ return(literal) }}
    {% elif not (tieout._is_time(type) and option == 'tolerance') %}
        {% do tieout._fail(place ~ ' does not apply to a column of type ' ~ type.name
            ~ ". Make it a number with normalize's type, or remove the option.") %}
    {% endif %}
    {% set units = {'microsecond': '0.000001', 'millisecond': '0.001', 'second': 1, 'minute': 60, 'hour': 3600,
        'day': 86400, 'week': 604800} %}
    {% set span = modules.re.fullmatch('(\\d{1,9}(?:\\.\\d{1,9})?) *(' ~ units | join('|') ~ ')s?',
        value | trim | lower) %}
    {% do tieout._expect(span, place, value, "a time such as '2 seconds', in " ~ units | join('s, ') ~ 's') %}
    {{ return(tieout._cast(span[1], 'decimal(19,9)') ~ ' * ' ~ units[span[2]]) }}
{% endmacro %}


{# The names that field_diffs and summary put beside the key and `by` columns. #}
{% macro _result_names() %}
    {{ return(['field', 'left_value', 'right_value', 'delta', 'pattern', 'side', 'outcome', 'reason', 'row_count']) }}
{% endmacro %}


{% macro _check_roles(spec) %}
    {% set taken = tieout._result_names() + tieout._each('total_@', tieout._names_of(spec.totals) | map('lower')) %}
    {% for role in ('key', 'by', 'totals') %}
        {% for column in spec[role] %}
            {% set subject = role ~ " names '" ~ column.name ~ "', " %}
            {% if column.sensitive %}
                {% do tieout._fail(subject
                    ~ 'which is sensitive, and its values would show in the results. Choose another column.') %}
            {% elif role == 'totals' %}
                {% do column.update(total_type=tieout._total_type(subject, [column.left.type, column.right.type])) %}
            {% elif column.name | lower in taken %}
                {% do tieout._fail(subject
                    ~ "a name reserved for a column of tieout's own results. Rename it on both sides.") %}
            {% elif role == 'key' and column.ignored %}
                {% do tieout._fail(subject ~ 'which is also in ignore. Remove one of the two.') %}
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
        {% do tieout._fail(subject ~ 'which is ' ~ type.name
            ~ " and cannot be added up. Make it a number with normalize's type.") if not tieout._is_number(type) %}
        {% do scales.append(10 if type.family == 'float' else type.scale) %}
    {% endfor %}
    {{ return(tieout._type('numeric') if none in scales else tieout._decimal(38, scales | max)) }}
{% endmacro %}


{% macro _check_checks(spec) %}
    {% for name, sql in spec.checks.items() %}
        {% set code, start = tieout._without_literals(sql), '(?i)(?<![\\w."`])' %}
        {% for word in modules.re.findall(start ~ '[a-z_]\\w*(?![\\w."`]| *\\()', code)
            if word | lower in spec.named and not modules.re.search('(?i)\\b[ab]\\.', sql) %}
            {% do tieout._fail(("checks.{0} does not say whose '{1}' it means. "
                ~ 'Write a.{1} for the left row, or b.{1} for the right.').format(name, word)) %}
        {% endfor %}
        {% set qualified = start ~ '([ab])\\.(?:["`]([^"`]+)["`](?!["`])|(\\w+))' %}
        {% for alias, quoted, bare in modules.re.findall(qualified, code) %}
            {% set input, column = spec.left if alias in 'aA' else spec.right, quoted or bare %}
            {% do tieout._required_column(alias ~ '.' ~ column ~ ' in checks.' ~ name, column, input.name,
                input.columns) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
