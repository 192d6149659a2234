{# Reading dates and times. A timestamp with an offset or a timezone comes out in UTC. #}

{% macro _time_reading(column, step) %}
    {% set family, plain, clock, offset = column.type.family, step.plain, step.clock, step.offset %}
    {% set layouts, part = tieout._map(tieout._format_layout, column.format, column.place ~ '.format'), {} %}
    {% for name in tieout._time_parts() %}
        {% do part.update({name: tieout._split_part(plain, '|', loop.index)}) %}
    {% endfor %}
    {# ISO dates are read beside any format, unless it gives their digits another meaning. #}
    {% set takes_iso = ['year', 'day', 'month']
        not in layouts | map(attribute='parts') | map('batch', 3) | map('first') %}
    {% set is_too_fine %}length(trim(trailing '0' from {{ part.fraction }})) > 6{% endset %}
    {% set steps = {
        'direct': tieout._case(tieout._quick_times(step.text)) if takes_iso else tieout._cast('null', 'timestamp'),
        'plain': tieout._split_time(step.rest, layouts + tieout._clear_layouts(takes_iso)),
        'clock': tieout._case([(plain ~ ' is null', step.direct)],
            tieout._when('not ' ~ is_too_fine, tieout._clock_of(part))),
        'offset': tieout._case([
            (plain ~ ' is not null', tieout._offset_minutes(part.offset)),
            ("position('Z' in " ~ step.text ~ ") > 0 or position('+' in " ~ step.text ~ ') > 0', '0'),
        ]),
    } %}
    {% set problems = [
        (clock ~ ' is null and ' ~ plain ~ ' is null and '
            ~ tieout._matches(step.rest, '\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d.*'), 'unclear_date_order',
            "does not fit the format '" ~ column.format | join("' or '") ~ "'. Check format." if column.format
            else "cannot be read until format gives its order, such as '%d/%m/%Y' or '%m/%d/%Y'."),
        (is_too_fine, 'too_precise', 'is finer than a microsecond. Read the column as text, or cut it with sql.'),
        (clock ~ ' is null', 'not_a_date',
            'is not a date that exists, in a form that tieout knows. Set format, or add it to null_if.'),
        (family == 'date', 'too_precise', "has a time of day or an offset. Give the column the type 'timestamp'."),
        (family == 'timestamptz' and not column.timezone, 'no_time_zone',
            'has no offset. Say which zone it is in with timezone.'),
    ] %}

    {% set by_offset = [(offset ~ ' is not null', clock ~ ' - ' ~ offset ~ " * interval '1' minute")] %}
    {% if family == 'date' %}
        {% set day = tieout._cast(clock, 'date') %}
        {% set is_day %}{{ clock }} = {{ tieout._cast(day, 'timestamp') }} and coalesce({{ offset }}, 0) = 0{% endset %}
        {% set value = tieout._when(is_day, day) %}
    {% elif column.timezone in (none, 'UTC') %}
        {% set value = tieout._case(by_offset, clock if column.timezone or family == 'timestamp' else none) %}
    {% else %}
        {% set value = tieout._case(by_offset + tieout._zoned(column, step, steps, problems)) %}
    {% endif %}
    {% set far = [tieout._far_time(step.rest, column.type, column.timezone)]
        if takes_iso and target.type in ('duckdb', 'postgres') else [] %}
    {{ return({'steps': steps, 'problems': problems,
        'value': tieout._first_of([tieout._instant(value) if family == 'timestamptz' else value] + far)}) }}
{% endmacro %}


{# As (condition, clock): ISO times with no offset, and those in UTC. #}
{% macro _quick_times(text) %}
    {% set day, time, type = tieout._iso_date(), '[ T]' ~ tieout._iso_time(), tieout._type('timestamp') %}
    {{ return([
        (tieout._matches(text, day ~ '(?:' ~ time ~ ')?'), tieout._try_cast(text, type)),
        (tieout._matches(text, day ~ time ~ '(?:Z|\\+00(?::00)?)'),
            tieout._try_cast(tieout._split_part('replace(' ~ text ~ ", 'Z', '')", '+', 1), type)),
    ]) }}
{% endmacro %}


{# Engines pick an instant for any local time, even one that never was or was twice. So the offsets of the day before
   and the day after are both tried, and kept if they lead back to the same clock. Adds to the `steps` and `problems`,
   and returns the branches of a `case` for the value. #}
{% macro _zoned(column, step, steps, problems) %}
    {% set zone, day = column.timezone, "interval '24' hour" %}
    {% set earlier_fits = tieout._rezone(step.earlier, 'UTC', zone) ~ ' = ' ~ step.clock %}
    {% set later_fits = tieout._rezone(step.later, 'UTC', zone) ~ ' = ' ~ step.clock %}
    {% do steps.update({
        'earlier': tieout._rezone(step.clock ~ ' - ' ~ day, zone, 'UTC') ~ ' + ' ~ day,
        'later': tieout._rezone(step.clock ~ ' + ' ~ day, zone, 'UTC') ~ ' - ' ~ day,
    }) %}
    {% do problems.extend([
        (earlier_fits, 'repeated_hour', 'came twice in ' ~ zone
            ~ ", as the clocks went back. Set repeated_hour to 'earlier' or 'later', or export offsets."),
        (true, 'missing_hour', 'never was in ' ~ zone ~ ', as the clocks went forward. Check timezone.'),
    ]) %}
    {{ return([
        (step.earlier ~ ' = ' ~ step.later, step.earlier),
        (earlier_fits ~ ' and ' ~ later_fits, step.get(column.repeated_hour, 'null')),
        (earlier_fits, step.earlier),
        (later_fits, step.later),
    ]) }}
{% endmacro %}


{# The clock that a time's parts spell. A two-digit year is from 1969 to 2068, as in POSIX. #}
{% macro _clock_of(part) %}
    {% set month -%}
        nullif(position(substr({{ part.month }}, 1, 3) in '   jan feb mar apr may jun jul aug sep oct nov dec'), 0) / 4
    {%- endset %}
    {% set hour = tieout._cast("'0' || " ~ part.hour, 'integer') %}
    {% set hour = tieout._case([
        (part.half ~ " = ''", hour), (hour ~ ' > 12', 'null'), (part.half ~ " = 'am'", hour ~ ' % 12'),
    ], hour ~ ' % 12 + 12', none) %}
    {% set clock -%}
        (case when length({{ part.year }}) = 4 then '' when {{ part.year }} < '69' then '20' else '19' end
                || {{ part.year }}
                || '-' || coalesce({{ tieout._to_text(tieout._cast(month, 'integer')) }}, {{ part.month }})
                || '-' || {{ part.day }} || ' ' || {{ tieout._to_text(hour) }}
                || ':' || lpad({{ part.minute }}, 2, '0') || ':' || lpad({{ part.second }}, 2, '0')
                || '.' || rpad({{ part.fraction }}, 6, '0'))
    {%- endset %}
    {{ return(tieout._try_cast(clock, tieout._type('timestamp'))) }}
{% endmacro %}


{% macro _offset_minutes(offset) -%}
    {%- set sign, digits = 'substr(' ~ offset ~ ', 1, 1)', 'rpad(replace(' ~ offset ~ ", ':', ''), 5, '0')" -%}
    {%- set hours = tieout._cast('substr(' ~ digits ~ ', 1, 3)', 'integer') -%}
    {%- set minutes = tieout._cast(sign ~ ' || substr(' ~ digits ~ ', 4)', 'integer') -%}
    case when {{ sign }} in ('+', '-') then {{ hours }} * 60 + {{ minutes }} when {{ offset }} <> '' then 0 end
{%- endmacro %}


{# DuckDB's timestamp_ns and timestamptz_ns: read as a time in microseconds, with the three last digits put back. #}
{% macro _nanosecond_reading(column, text) %}
    {% set family, fraction = column.type.family, '(:\\d\\d[.,]\\d{6})(\\d{1,3})0*(\\D|$)' %}
    {% set coarse = tieout._reading(dict(column, type=tieout._type(family), map={}, null_if=[],
        sql=tieout._replace_all(text, fraction, '\\1\\3'), input=tieout._type('unknown'))) %}
    {% set rest %}rpad(regexp_extract({{ text }}, {{ tieout._literal(fraction) }}, 2), 3, '0'){% endset %}
    {% set clock %}try(make_timestamp_ns(epoch_us({{ coarse.value }}) * 1000 + cast({{ rest }} as bigint))){% endset %}
    {% set beyond = (coarse.value ~ ' is not null', 'out_of_range',
        "is outside the years 1678 to 2261, which nanoseconds reach. Give the column the type '" ~ family ~ "'.") %}
    {{ return(dict(coarse, problems=[beyond] + coarse.problems,
        value=clock if family == 'timestamp' else tieout._cast(tieout._to_text(clock) ~ " || '+00'", column.type))) }}
{% endmacro %}
