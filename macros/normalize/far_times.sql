{# A reading of the times that only PostgreSQL and DuckDB hold, as they print them: infinities, and on DuckDB the years
   before 1000 and after 9999. #}
{% macro _far_time(text, type, zone) -%}
    {%- set spelt = tieout._replace_all(text, '^([\\d-]+)(.*) BC$', '\\1 (BC)\\2') -%}
    {%- set day = '(?:[1-9]\\d{3,6}|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])-\\d\\d-\\d\\d(?: \\(BC\\))?' -%}
    {%- set time = '(?:[ T]' ~ ('00:00:00' if type.family == 'date' else tieout._iso_time()) ~ ')' -%}
    {%- set clock = 'try_cast(' ~ spelt ~ (' as date)' if type.family == 'date' else ' as timestamp)') -%}
    {%- set clock = clock if zone in (none, 'UTC') else 'try(' ~ tieout._rezone(clock, zone, 'UTC') ~ ')' -%}
    {%- set instant = 'try_cast(' ~ spelt ~ ' as timestamptz)' -%}
        case
            when {{ text }} is null then null
            when {{ tieout._matches('lower(' ~ text ~ ')', '-?infinity') }} then {{ tieout._cast(text, type) }}
        {%- if target.type == 'duckdb' %}
            when not {{ tieout._matches(text, '0.*|\\d{5}.*|.*BC.*') }} then null
            {%- if type.family != 'date' %}
            when {{ tieout._matches(spelt, day ~ time ~ '(?:Z|[-+](?:0\\d|1[0-5])(?::[0-5]\\d){0,2})') }}
                then {{ instant if type.family == 'timestamptz' else tieout._utc_clock(instant, type) }}
            {%- endif %}
            {%- if zone or type.family != 'timestamptz' %}
            when {{ tieout._matches(spelt, day ~ time ~ '?') }}
                then {{ tieout._instant(clock) if type.family == 'timestamptz' else clock }}
            {%- endif %}
        {%- endif %}
        end
{%- endmacro %}
