{# Date formats become regular expressions, so that every engine reads them alike and strictly. An
   engine's own strptime takes 'epoch', or 26 for the year 26. #}

{% macro _iso_date() %}(?:[1-9]\d{3}|000[1-9])-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]){% endmacro %}


{% macro _iso_time() %}(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?{% endmacro %}


{# Each directive's part of a time, and the lower-case text that it takes. #}
{% macro _directives() %}
    {% set month = ('month', '(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|jun(?:e)?|jul(?:y)?|aug(?:ust)?'
        ~ '|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\.?') %}
    {% set weekday = (none, '(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?') %}
    {{ return({
        'Y': ('year', '([1-9]\\d{3}|000[1-9])'), 'y': ('year', '(\\d\\d)'),
        'm': ('month', '(1[0-2]|0?[1-9])'), 'b': month, 'B': month,
        'd': ('day', '([12]\\d|3[01]|0?[1-9])'), 'a': weekday, 'A': weekday,
        'H': ('hour', '(2[0-3]|[01]?\\d)'), 'I': ('hour', '(1[0-2]|0?[1-9])'),
        'M': ('minute', '([0-5]\\d)'), 'S': ('second', '([0-5]\\d)'), 'f': ('fraction', '(\\d{1,12})'),
        'p': ('half', '([ap]m)'), 'z': ('offset', '(z|utc|gmt|[-+](?:0\\d|1[0-5])(?::?[0-5]\\d)?)'),
    }) }}
{% endmacro %}


{# Of a pattern with directives in it, the `regex` and the `parts` that its groups hold. A pattern with no time takes
   any usual one after it. %0d is a day of two digits. #}
{% macro _time_layout(pattern) %}
    {% set directives, pieces, parts = tieout._directives(), [], [] %}
    {% set time = '(?:(?:t|,? +)%H:%M(?::%S(?:[.,]%f)?)?(?: ?%p)?(?: ?%z)?)?' %}
    {% set pattern = pattern if modules.re.search('%0?[HI]', pattern) else pattern ~ time %}
    {% for is_packed, letter, other in modules.re.findall('%(0?)(.)|([^%]+)', pattern) %}
        {% set part, regex = directives.get(letter, (none, letter or other)) %}
        {% do pieces.append(regex.replace('0?', '0').replace('[01]?', '[01]') if is_packed else regex) %}
        {% do parts.append(part) if part %}
    {% endfor %}
    {{ return({'regex': pieces | join, 'parts': parts}) }}
{% endmacro %}


{# The forms that can be read only one way: year first, or the month by name. #}
{% macro _clear_layouts(year_first=true) %}
    {% set weekday, day = '(?:%a,? +)?', '%d(?:st|nd|rd|th|\\.)?' %}
    {% set by_name = [weekday ~ day ~ '[-/ ]?%b,?[-/ ]?%Y', weekday ~ '%b[-/ ]' ~ day ~ ',?[-/ ]%Y'] %}
    {{ return(tieout._map(tieout._time_layout, ['%Y[-/.]%m[-/.]%d'] + by_name if year_first else by_name)) }}
{% endmacro %}


{% macro _format_layout(format, place) %}
    {% set directives, pieces = tieout._directives(), [] %}
    {% for token in modules.re.findall('%-?.?| +|[^%]', format) %}
        {% if token.startswith('%') and token != '%%' %}
            {% do tieout._expect(token[-1] in directives, place, format,
                'made of the directives %' ~ directives | join(', %')) %}
            {# With no separator beside it, a number must have both its digits. #}
            {% set is_packed = modules.re.search('%-?[YymdHIMS]' ~ token ~ '|' ~ token ~ '%-?[YymdHIMS]', format) %}
            {% do pieces.append(('%0' if is_packed else '%') ~ token[-1]) %}
        {% else %}
            {% do pieces.append(' +' if token.startswith(' ') else modules.re.escape(token | lower)) %}
        {% endif %}
    {% endfor %}
    {% set layout = tieout._time_layout(pieces | join) %}
    {% set parts = layout.parts %}
    {% do tieout._expect('year' in parts and 'month' in parts and 'day' in parts and parts | unique | list == parts
        and ('half' in parts or not modules.re.search('%-?I', format)), place, format,
        "a format with one year, month and day, such as '%d/%m/%Y'. A time needs %H, or %I with %p") %}
    {{ return(layout) }}
{% endmacro %}


{% macro _time_parts() %}
    {{ return(['year', 'month', 'day', 'hour', 'minute', 'second', 'fraction', 'half', 'offset']) }}
{% endmacro %}


{# Text as its nine parts with bars between them; NULL where it fits no layout. #}
{% macro _split_time(text, layouts) -%}
        case
            {%- for layout in layouts %}
            {%- set groups %}
                {%- for part in tieout._time_parts() -%}
                    {{ '|' if not loop.first }}{{ '\\' ~ (layout.parts.index(part) + 1) if part in layout.parts }}
                {%- endfor %}
            {%- endset %}
            when {{ tieout._matches('lower(' ~ text ~ ')', layout.regex) }}
                then {{ tieout._replace_all('lower(' ~ text ~ ')', '^' ~ layout.regex ~ '$', groups) }}
            {%- endfor %}
        end
{%- endmacro %}
