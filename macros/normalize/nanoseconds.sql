{# DuckDB's timestamp_ns and timestamptz_ns: read as a time in microseconds, with the three last digits put back. #}
{% macro _nanosecond_reading(column, text, input) %}
    {% set fraction = '(:\\d\\d[.,]\\d{6})(\\d{1,3})0*(\\D|$)' %}
    {% set coarse = tieout._reading(dict(column,
        type=tieout._type(column.type.family), sql=tieout._replace_all(text, fraction, '\\1\\3'), map={}, null_if=[],
        formats=[] if tieout._is_time(input) else column.formats)) %}
    {% set rest = 'rpad(regexp_extract(' ~ text ~ ', ' ~ tieout._literal(fraction) ~ ", 2), 3, '0')" %}
    {% set clock = 'try(make_timestamp_ns(epoch_us(' ~ coarse.value ~ ') * 1000 + cast(' ~ rest ~ ' as bigint)))' %}
    {% set value = clock if column.type.family == 'timestamp'
        else tieout._cast(tieout._cast(clock, 'text') ~ " || '+00'", column.type) %}
    {% set beyond = (coarse.value ~ ' is not null', 'out_of_range',
        "is outside the years 1678 to 2261, which nanoseconds reach. Give the column the type '"
        ~ column.type.family ~ "'.") %}
    {{ return(dict(coarse, value=value, problems=[beyond] + coarse.problems)) }}
{% endmacro %}
