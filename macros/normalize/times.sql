{# Reading dates and times. A timestamp with an offset or a timezone comes out in UTC. #}

{% macro _time_reading(column, formats) %}
    {% set text, direct, rest = tieout._step(column, 'text'), tieout._step(column, 'direct'),
        tieout._step(column, 'rest') %}
    {% set plain, clock, offset = tieout._step(column, 'plain'), tieout._step(column, 'clock'),
        tieout._step(column, 'offset') %}
    {% set timestamp = tieout._type('timestamp') %}
    {% set layouts = [] %}
    {% for format in formats %}
        {% do layouts.append(tieout._format_layout(column.place ~ '.format', format)) %}
    {% endfor %}
    {# ISO dates are read beside any format, unless it gives their digits another meaning. #}
    {% set takes_iso = ['year', 'day', 'month'] not in layouts | map(attribute='parts') | map('batch',
        3) | map('first') %}
    {% set quick = [] %}
    {% for regex, value in tieout._quick_times(text) %}
        {% do quick.append((tieout._matches(text, regex), value)) %}
    {% endfor %}
    {% set steps = {
        'direct': tieout._case(quick) if takes_iso else tieout._cast('null', timestamp),
        'plain': tieout._split_time(rest, layouts + tieout._clear_layouts(takes_iso), 2),
        'clock': tieout._case([(plain ~ ' is null', direct)], tieout._clock_of(plain)),
        'offset': tieout._case([
            (plain ~ ' is not null', tieout._offset_minutes(tieout._part(plain, 'offset'))),
            ("position('Z' in " ~ text ~ ") > 0 or position('+' in " ~ text ~ ') > 0', '0'),
        ]),
    } %}
    {% set in_order = tieout._matches(rest, '\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d.*') %}
    {% set problems = [
        (clock ~ ' is null and ' ~ plain ~ ' is null and ' ~ in_order, 'unclear_date_order',
            "does not fit the format '" ~ formats | join("' or '") ~ "'. Check format." if formats
            else "cannot be read until format gives its order, such as '%d/%m/%Y' or '%m/%d/%Y'."),
        (tieout._is_too_fine(plain), 'too_precise',
            'is finer than a microsecond. Read the column as text, or cut it with sql.'),
        (clock ~ ' is null', 'not_a_date',
            'is not a date that exists, in a form that tieout knows. Set format, or add it to null_if.'),
    ] %}

    {% set far = tieout._far_times(rest, column.type, column.timezone) if takes_iso else [] %}

    {% if column.type.family == 'date' %}
        {% set day = tieout._cast(clock, 'date') %}
        {% set value = tieout._when(clock ~ ' = ' ~ tieout._cast(day, timestamp) ~ ' and coalesce('
            ~ offset ~ ', 0) = 0', day) %}
        {% do problems.append(('true', 'too_precise',
            "has a time of day or an offset. Give the column the type 'timestamp'.")) %}
        {{ return({'steps': steps, 'value': tieout._first_of([value] + far), 'problems': problems}) }}
    {% endif %}

    {% set branches = [(offset ~ ' is not null', clock ~ ' - ' ~ offset ~ " * interval '1' minute")] %}
    {% if column.timezone and column.timezone != 'UTC' %}
        {% set zoned = tieout._zoned(column, clock) %}
        {% do steps.update(zoned.steps) %}
        {% do branches.extend(zoned.branches) %}
        {% do problems.extend(zoned.problems) %}
    {% elif column.timezone or column.type.family == 'timestamp' %}
        {% do branches.append(('true', clock)) %}
    {% else %}
        {% do problems.append(('true', 'no_time_zone', 'has no offset. Say which zone it is in with timezone.')) %}
    {% endif %}
    {% set utc = tieout._case(branches[:-1], branches[-1][1]) if branches[-1][0] == 'true'
        else tieout._case(branches) %}
    {{ return({'steps': steps, 'problems': problems,
        'value': tieout._first_of([utc if column.type.family == 'timestamp' else tieout._instant(utc)] + far)}) }}
{% endmacro %}


{# As (pattern, clock): ISO times with no offset, and those in UTC. #}
{% macro _quick_times(text) %}
    {% set day, time, type = tieout._iso_date(), '[ T]' ~ tieout._iso_time(), tieout._type('timestamp') %}
    {{ return([
        (day ~ '(?:' ~ time ~ ')?', tieout._try_cast(text, type)),
        (day ~ time ~ '(?:Z|\\+00(?::00)?)',
            tieout._try_cast(tieout._split_part('replace(' ~ text ~ ", 'Z', '')", '+', 1), type)),
    ]) }}
{% endmacro %}


{# Engines pick an instant for any local time, even one that never was or was twice. So the offsets
   of the day before and the day after are both tried, and kept if they lead back to the same clock. #}
{% macro _zoned(column, clock) %}
    {% set zone = column.timezone %}
    {% set earlier, later = tieout._step(column, 'earlier'), tieout._step(column, 'later') %}
    {% set day = "interval '24' hour" %}
    {% set earlier_fits = tieout._rezone(earlier, 'UTC', zone) ~ ' = ' ~ clock %}
    {% set later_fits = tieout._rezone(later, 'UTC', zone) ~ ' = ' ~ clock %}
    {{ return({
        'steps': {
            'earlier': tieout._rezone(clock ~ ' - ' ~ day, zone, 'UTC') ~ ' + ' ~ day,
            'later': tieout._rezone(clock ~ ' + ' ~ day, zone, 'UTC') ~ ' - ' ~ day,
        },
        'branches': [
            (earlier ~ ' = ' ~ later, earlier),
            (earlier_fits ~ ' and ' ~ later_fits,
                {'earlier': earlier, 'later': later}.get(column.repeated_hour, 'null')),
            (earlier_fits, earlier),
            (later_fits, later),
        ],
        'problems': [
            (earlier_fits, 'repeated_hour', 'came twice in ' ~ zone
                ~ ", as the clocks went back. Set repeated_hour to 'earlier' or 'later', or export offsets."),
            ('true', 'missing_hour', 'never was in ' ~ zone ~ ', as the clocks went forward. Check timezone.'),
        ],
    }) }}
{% endmacro %}


{% macro _part(parts, name) %}
    {{ return(tieout._split_part(parts, '|', tieout._time_parts().index(name) + 1)) }}
{% endmacro %}


{% macro _is_too_fine(parts) %}
    {{ return("length(trim(trailing '0' from " ~ tieout._part(parts, 'fraction') ~ ')) > 6') }}
{% endmacro %}


{# The clock that a split time spells. A two-digit year is from 1969 to 2068, as in POSIX. #}
{% macro _clock_of(parts) %}
    {% set year, month, half = tieout._part(parts, 'year'), tieout._part(parts, 'month'), tieout._part(parts, 'half') %}
    {% set hour = tieout._cast("'0' || " ~ tieout._part(parts, 'hour'), 'integer') %}
    {% set names = tieout._month_names() | map('truncate', 3, true, '', 0) | join(' ') %}
    {% set month_number = 'nullif(position(substr(' ~ month ~ ", 1, 3) in '   " ~ names ~ "'), 0) / 4" %}
    {% set pieces = [
        tieout._case([('length(' ~ year ~ ') = 4', "''"), (year ~ " < '69'", "'20'")], "'19'", none), year, "'-'",
        'coalesce(' ~ tieout._cast(tieout._cast(month_number, 'integer'), 'text') ~ ', ' ~ month ~ ')', "'-'",
        tieout._part(parts, 'day'), "' '",
        tieout._cast(tieout._case([
            (half ~ " = ''", hour), (hour ~ ' > 12', 'null'), (half ~ " = 'am'", hour ~ ' % 12'),
        ], hour ~ ' % 12 + 12', none), 'text'), "':'",
        'lpad(' ~ tieout._part(parts, 'minute') ~ ", 2, '0')", "':'",
        'lpad(' ~ tieout._part(parts, 'second') ~ ", 2, '0')", "'.'",
        'rpad(' ~ tieout._part(parts, 'fraction') ~ ", 6, '0')",
    ] %}
    {{ return(tieout._when('not ' ~ tieout._is_too_fine(parts),
        tieout._try_cast('(' ~ pieces | join(' || ') ~ ')', tieout._type('timestamp')))) }}
{% endmacro %}


{% macro _offset_minutes(offset) %}
    {% set digits = 'rpad(replace(' ~ offset ~ ", ':', ''), 5, '0')" %}
    {% set sign = 'substr(' ~ offset ~ ', 1, 1)' %}
    {% set minutes = tieout._cast('substr(' ~ digits ~ ', 1, 3)', 'integer') ~ ' * 60 + '
        ~ tieout._cast(sign ~ ' || substr(' ~ digits ~ ', 4)', 'integer') %}
    {{ return(tieout._case([(sign ~ " in ('+', '-')", minutes), (offset ~ " <> ''", '0')], depth=none)) }}
{% endmacro %}
