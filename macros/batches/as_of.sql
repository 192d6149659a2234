{# The batch's name, which also orders it: '2026-03-31', or '2026-03-31 06:00:00' in UTC. #}
{% macro _as_of() %}
    {% set given = var('tieout_as_of', none) %}
    {{ return(run_started_at.strftime('%Y-%m-%d') if given is none else tieout._moment('the var tieout_as_of', given)) }}
{% endmacro %}


{% macro _moment(place, given) %}
    {% set day = '(19\\d\\d|2\\d{3})-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])' %}
    {% set clock = '[ T](?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d+)?)?(?:Z|[-+](?:0\\d|1[0-4])(?::?[0-5]\\d)?)?' %}
    {% set parts = modules.re.fullmatch(day ~ '(?:' ~ clock ~ ')?', given | string | trim) %}
    {% set month = parts and modules.datetime.date(parts.group(1) | int, parts.group(2) | int, 1) %}
    {% do tieout._expect(parts and (month + modules.datetime.timedelta(days=parts.group(3) | int - 1)).month == month.month,
        place, given | string, "a date or a timestamp, such as '2026-03-31' or '2026-03-31 06:00:00'") %}
    {% set moment = modules.datetime.datetime.fromisoformat(parts.group(0)) %}
    {% set in_utc = moment.astimezone(modules.pytz.utc) if moment.tzinfo else moment %}
    {{ return(in_utc.strftime('%Y-%m-%d %H:%M:%S') | replace(' 00:00:00', '')) }}
{% endmacro %}


{% macro _parsed(moment) %}
    {{ return(modules.datetime.datetime.fromisoformat(moment)) }}
{% endmacro %}
