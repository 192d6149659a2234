{# The columns of both inputs: which can be compared, and in what type. #}

{# By its name in lower case, each with its `left` and `right` column where that side has one. #}
{% macro _columns_of_both(left, right) %}
    {% set columns = {} %}
    {% for side, input in [('left', left), ('right', right)] %}
        {% for column in input.columns %}
            {% set name = column.name | lower %}
            {% set is_own = name in input.own %}
            {% if (name in columns and columns[name].own != is_own)
                or (not is_own and name not in ('_file', '_row') and tieout._is_reserved(name)) %}
                {% do tieout._fail((left if is_own else input).name ~ " has a column '" ~ column.name
                    ~ "', a name that tieout uses itself. Rename it.") %}
            {% elif name in columns and columns[name][side] %}
                {% do tieout._fail(input.name ~ " has two columns named '" ~ column.name
                    ~ "' but for letter case. Rename one.") %}
            {% elif name not in ('_outcome', '_reason', '_detail') %}
                {% do columns.setdefault(name, {
                    'name': column.name, 'left': none, 'right': none, 'own': is_own, 'ignored': false, 'trim': false,
                    'ignore_case': false, 'sensitive': false, 'tolerance': none, 'relative_tolerance': none,
                }).update({side: dict(column, aligned_type=column.type, position=loop.index,
                    in_utc=name in input.in_utc)}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The columns of one side's row, in that side's order, with _file and _row last. #}
{% macro _row_columns(spec, side) %}
    {{ return(spec.columns | selectattr(side) | sort(attribute='own,' ~ side ~ '.position')) }}
{% endmacro %}


{% macro _row_names(spec, side) %}
    {{ return(tieout._identifiers(tieout._row_columns(spec, side) | map(attribute=side ~ '.name'))) }}
{% endmacro %}


{% macro _column_named(name, spec, place) %}
    {% set column, subject = spec.named.get(name | lower), place ~ " names '" ~ name ~ "', which " %}
    {% if not column or column.own %}
        {# One that has left both exports, and whose options apply to nothing. #}
        {% if place in ('ignore', 'fields')
            and name | lower in spec.left.get('gone', []) + spec.right.get('gone', []) %}
            {{ return({'name': name, 'type': tieout._type('text'), 'is_gone': true}) }}
        {% endif %}
        {% do tieout._fail(subject ~ 'is a column of neither ' ~ spec.left.name ~ ' nor ' ~ spec.right.name ~ '.'
            ~ tieout._hint(name, tieout._names_of(spec.columns | rejectattr('own')))) %}
    {% elif place in ('key', 'totals', 'by') and not (column.left and column.right) %}
        {% do tieout._fail(subject ~ spec['right' if column.left else 'left'].name
            ~ ' lacks. Give the column one name on both sides.') %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}


{# Gives each column the `type` that holds both sides exactly. With shared_columns, one that has none is left out of
   the rows' comparison and listed in `unshared`, unless the key, totals or groups need it. #}
{% macro _resolve_types(spec) %}
    {% set problems = [] %}
    {% for column in spec.columns %}
        {% set one, other = column.left or column.right, column.right or column.left %}
        {% for clock, instant in [(one, other), (other, one)]
            if clock.in_utc and clock.type.name == 'timestamp' and instant.type.family == 'timestamptz' %}
            {% do clock.update(aligned_type=tieout._type('timestamptz')) %}
        {% endfor %}
        {% set common = tieout._meeting_type(one.aligned_type, other.aligned_type) %}
        {% do column.update(type=common or tieout._type('text')) %}
        {% set problem = (not (column.own or column.ignored) or column in spec.by)
            and tieout._why_incomparable(spec, column, common) %}
        {% if problem and spec.shared_columns and column not in spec.key + spec.totals + spec.by %}
            {% do column.update(ignored=true, is_unshared=true) %}
        {% elif problem %}
            {% do problems.append(problem) %}
        {% endif %}
    {% endfor %}
    {% do tieout._fail(problems | join('\n')) if problems %}
    {% do spec.update(unshared=spec.columns | selectattr('is_unshared') | list) %}
{% endmacro %}


{% macro _why_incomparable(spec, column, common) %}
    {% if not (column.left and column.right) %}
        {{ return("column '" ~ column.name ~ "' is in " ~ spec['left' if column.left else 'right'].name
            ~ ' only, so it cannot be compared. Add it to the other side, or to ignore, or set shared_columns.') }}
    {% elif common is none %}
        {{ return(tieout._no_common_type(spec, column)) }}
    {% endif %}
    {% set lack = tieout._lacks('compare', common) %}
    {{ return(lack and "column '" ~ column.name ~ "' cannot be compared: " ~ lack
        ~ '. Cast it on both sides, or add it to ignore.') }}
{% endmacro %}


{% macro _no_common_type(spec, column) %}
    {% set types = [column.left.type, column.right.type] %}
    {% set left, right = tieout._names_of(types) | map('replace', 'text', 'text (varchar)') %}
    {% set cure = "Say which zone the local times are in, with normalize's timezone."
        if types | map(attribute='family') | sort == ['timestamp', 'timestamptz']
        else "Give both sides one type, with a cast or with normalize's type." %}
    {{ return("column '{}' is {} in {} and {} in {}, which have no exact common form. {}".format(
        column.name, left, spec.left.name, right, spec.right.name, cure)) }}
{% endmacro %}
