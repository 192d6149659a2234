{# Readings of the times that only PostgreSQL and DuckDB hold, as they print them: infinities, and on DuckDB the years
   before 1000 and after 9999. #}
{% macro _far_times(text, type, zone) %}
    {% set endless = (tieout._matches('lower(' ~ text ~ ')', '-?infinity'), tieout._cast(text, type)) %}
    {% if target.type != 'duckdb' %}
        {{ return([tieout._case([endless])] if target.type == 'postgres' else []) }}
    {% endif %}
    {% set spelt = tieout._replace_all(text, '^([\\d-]+)(.*) BC$', '\\1 (BC)\\2') %}
    {% set day = '(?:[1-9]\\d{3,6}|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])-\\d\\d-\\d\\d(?: \\(BC\\))?' %}
    {% set time = '(?:[ T]' ~ ('00:00:00' if type.family == 'date' else tieout._iso_time()) ~ ')' %}
    {% set clock = 'try_cast(' ~ spelt ~ (' as date)' if type.family == 'date' else ' as timestamp)') %}
    {% set instant = 'try_cast(' ~ spelt ~ ' as timestamptz)' %}
    {% set is_far = tieout._matches(text, '0.*|\\d{5}.*|.*BC.*') %}
    {% set branches = [(text ~ ' is null', 'null'), endless, ('not ' ~ is_far, 'null')] %}
    {% if type.family != 'date' %}
        {% do branches.append((tieout._matches(spelt, day ~ time ~ '(?:Z|[-+](?:0\\d|1[0-5])(?::[0-5]\\d){0,2})'),
            instant if type.family == 'timestamptz' else tieout._utc_clock(instant, type))) %}
    {% endif %}
    {% if zone or type.family != 'timestamptz' %}
        {% set clock = clock if zone in (none, 'UTC') else 'try(' ~ tieout._rezone(clock, zone, 'UTC') ~ ')' %}
        {% do branches.append((tieout._matches(spelt, day ~ time ~ '?'),
            tieout._instant(clock) if type.family == 'timestamptz' else clock)) %}
    {% endif %}
    {{ return([tieout._case(branches)]) }}
{% endmacro %}
