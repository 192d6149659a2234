{# The batch's name, which also orders it: '2026-03-31', or '2026-03-31 06:00:00' in UTC. #}
{% macro _as_of() %}
    {{ return(tieout._moment('the var tieout_as_of', tieout._given_as_of())) }}
{% endmacro %}


{% macro _given_as_of() %}
    {% set given = var('tieout_as_of', none) %}
    {{ return(run_started_at.strftime('%Y-%m-%d') if given is none else given) }}
{% endmacro %}


{% macro _moment(place, given) %}
    {% set moment = tieout._moment_or_none(given) %}
    {% do tieout._expect(moment, place, given | string,
        "a date or a timestamp, such as '2026-03-31' or '2026-03-31 06:00:00'") %}
    {{ return(moment) }}
{% endmacro %}


{% macro _moment_or_none(given) %}
    {% set day = '(19\\d\\d|2\\d{3})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])' %}
    {% set clock =
        '[ T](?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d+)?)?(?:Z|[-+](?:0\\d|1[0-4])(?::?[0-5]\\d)?)?' %}
    {% set parts = modules.re.fullmatch(day ~ '(?:' ~ clock ~ ')?', given | string | trim) %}
    {% set month = parts and modules.datetime.date(parts.group(1) | int, parts.group(2) | int, 1) %}
    {% if not parts or (month + modules.datetime.timedelta(days=parts.group(3) | int - 1)).month != month.month %}
        {{ return(none) }}
    {% endif %}
    {% set moment = modules.datetime.datetime.fromisoformat(parts.group(0)) %}
    {% set in_utc = moment.astimezone(modules.pytz.utc) if moment.tzinfo else moment %}
    {{ return(in_utc.strftime('%Y-%m-%d %H:%M:%S') | replace(' 00:00:00', '')) }}
{% endmacro %}


{% macro _run_at() %}
    {{ return(run_started_at.strftime('%Y-%m-%d %H:%M:%S')) }}
{% endmacro %}


{# A day allows for every time zone. A batch further ahead of its run is a typing error, and would make all others
   late. #}
{% macro _most_seconds_ahead() %}{{ return(86400) }}{% endmacro %}


{# The same, for a row of the history. #}
{% macro _is_ahead_sql() %}
    {% set type = tieout._type('timestamp') %}
    {{ return('(' ~ tieout._seconds(tieout._cast('batch', type), type) ~ ' - ' ~ tieout._seconds('run_at', type) ~ ' > '
        ~ tieout._most_seconds_ahead() ~ ')') }}
{% endmacro %}


{% macro _seconds_from(earlier, later) %}
    {{ return((tieout._parsed(later) - tieout._parsed(earlier)).total_seconds() | int) }}
{% endmacro %}


{# A length of time such as '2 hours', in seconds; none for any other text. #}
{% macro _duration(text) %}
    {% set units = {'second': 1, 'minute': 60, 'hour': 3600, 'day': 86400, 'week': 604800} %}
    {% set parts = modules.re.fullmatch('(\\d{1,5}) *(' ~ units | join('|') ~ ')s?', text | string | trim | lower) %}
    {{ return(parts and parts.group(1) | int * units[parts.group(2)]) }}
{% endmacro %}


{% macro _parsed(moment) %}
    {{ return(modules.datetime.datetime.fromisoformat(moment)) }}
{% endmacro %}
