{# Date formats become regular expressions, so that every engine reads them alike and strictly. An
   engine's own strptime takes 'epoch', or 26 for the year 26. #}

{% macro _iso_date() %}
    {{ return('(?:[1-9]\\d{3}|000[1-9])-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])') }}
{% endmacro %}


{% macro _iso_time() %}
    {{ return('(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,6})?)?') }}
{% endmacro %}


{% macro _month_names() %}
    {{ return('january february march april may june july august september october november december'.split()) }}
{% endmacro %}


{# Each directive's part of a time, and the lower-case text that it takes. #}
{% macro _directives() %}
    {% set months = [] %}
    {% for name in tieout._month_names() %}
        {% do months.append(name[:3] ~ ('(?:t|tember)?' if name == 'september' else '(?:' ~ name[3:] ~ ')?' if name[3:]
            else '')) %}
    {% endfor %}
    {% set month = ('month', '(' ~ months | join('|') ~ ')\\.?') %}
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


{% macro _time_parts() %}
    {{ return(['year', 'month', 'day', 'hour', 'minute', 'second', 'fraction', 'half', 'offset']) }}
{% endmacro %}


{# A regex and the parts that its groups hold. A format with no time takes any usual one after it. #}
{% macro _layout(regex, parts) %}
    {% if 'hour' in parts %}
        {{ return({'regex': regex, 'parts': parts}) }}
    {% endif %}
    {% set part = tieout._directives() %}
    {% set time = part.H[1] ~ ':' ~ part.M[1] ~ '(?::' ~ part.S[1] ~ '(?:[.,]' ~ part.f[1] ~ ')?)?(?: ?'
        ~ part.p[1] ~ ')?(?: ?' ~ part.z[1] ~ ')?' %}
    {{ return({'regex': regex ~ '(?:(?:t|,? +)' ~ time ~ ')?', 'parts': parts + tieout._time_parts()[3:]}) }}
{% endmacro %}


{# The forms that can be read only one way: year first, or the month by name. #}
{% macro _clear_layouts(year_first=true) %}
    {% set part = tieout._directives() %}
    {% set weekday = '(?:' ~ part.a[1] ~ ',? +)?' %}
    {% set day = part.d[1] ~ '(?:st|nd|rd|th|\\.)?' %}
    {% set layouts = [
        tieout._layout(part.Y[1] ~ '[-/.]' ~ part.m[1] ~ '[-/.]' ~ part.d[1], ['year', 'month', 'day']),
        tieout._layout(weekday ~ day ~ '[-/ ]?' ~ part.b[1] ~ ',?[-/ ]?' ~ part.Y[1], ['day', 'month', 'year']),
        tieout._layout(weekday ~ part.b[1] ~ '[-/ ]' ~ day ~ ',?[-/ ]' ~ part.Y[1], ['month', 'day', 'year']),
    ] %}
    {{ return(layouts if year_first else layouts[1:]) }}
{% endmacro %}


{% macro _format_layout(place, format) %}
    {% set directives = tieout._directives() %}
    {% set tokens = modules.re.findall('%-?.?| +|[^%]', format) %}
    {% set pieces, parts = [], [] %}
    {% for token in tokens %}
        {% if token.startswith('%') and token != '%%' %}
            {% do tieout._expect(token[-1] in directives, place, format,
                'made of the directives %' ~ directives | join(', %')) %}
            {% set part, regex = directives[token[-1]] %}
            {# With no separator beside it, a number must have both its digits. #}
            {% set is_packed = modules.re.search('%-?[YymdHIMS]' ~ token ~ '|' ~ token ~ '%-?[YymdHIMS]', format) %}
            {% do pieces.append(regex.replace('0?', '0').replace('[01]?', '[01]') if is_packed else regex) %}
            {% do parts.extend([part] if part else []) %}
        {% else %}
            {% do pieces.append(' +' if token.startswith(' ') else modules.re.escape(token[-1] | lower)) %}
        {% endif %}
    {% endfor %}
    {% set is_whole = ['year', 'month', 'day'] | reject('in', parts) | list == [] and parts | unique | list == parts %}
    {% set has_time = 'hour' in parts and ('half' in parts or not modules.re.search('%-?I', format)) %}
    {% do tieout._expect(is_whole and (has_time or parts | length == 3), place, format,
        "a format with one year, month and day, such as '%d/%m/%Y'. A time needs %H, or %I with %p") %}
    {{ return(tieout._layout(pieces | join, parts)) }}
{% endmacro %}


{# Text as its nine parts with bars between them; NULL where it fits no layout. #}
{% macro _split_time(text, layouts, depth=none) %}
    {% set branches = [] %}
    {% for layout in layouts %}
        {% set groups = [] %}
        {% for part in tieout._time_parts() %}
            {% do groups.append('\\' ~ (layout.parts.index(part) + 1) if part in layout.parts else '') %}
        {% endfor %}
        {% set lowered = 'lower(' ~ text ~ ')' %}
        {% do branches.append((tieout._matches(lowered, layout.regex),
            tieout._replace_all(lowered, '^' ~ layout.regex ~ '$', groups | join('|')))) %}
    {% endfor %}
    {{ return(tieout._case(branches, depth=depth)) }}
{% endmacro %}
