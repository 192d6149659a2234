{# Between sources that have types, text is text. `strict` takes a cell for a value only where it is written as one,
   and `like` keeps any other as text, so that it can be shown as a difference. #}

{% macro _strict_reading(column) %}
    {% set type, input, text = column.like or column.type, column.input, tieout._step(column, 'text') %}
    {% set class = column.get('class') or tieout._cell_class(input) %}
    {% if type.family in ('text', 'blob') and column.type.family == 'text' %}
        {% set is_bytes = type.family == 'blob' and input.family == 'blob' %}
        {% set cell = tieout._reading(dict(column, strict=false, input=type if is_bytes else input,
            keep_empty=column.keep_empty or type.family == 'blob')).value %}
        {{ return({'steps': {'text': cell}, 'failed': none, 'value': text if is_bytes
            else tieout._with_bytes_marked(text, class) if type.family == 'text'
            else tieout._case([(class ~ " = 'bytes'", text)], tieout._in_apostrophes(text), none)}) }}
    {% endif %}
    {% set reading = tieout._reading(dict(column, type=type, strict=false, keeps_padding=true)) %}
    {% set value = tieout._as_text(reading.value, type) if column.like else reading.value %}
    {% do return(dict(reading, value=value)) if not reading.failed %}
    {% set is_misspelt = tieout._is_misspelt(text, class, type.family) %}
    {% set as_written = tieout._with_bytes_marked(text, class) if column.like else 'null' %}
    {{ return({
        'value': tieout._cast(tieout._case([(is_misspelt, as_written)], value), column.type),
        'steps': dict(reading.steps, currency=false),
        'failed': tieout._identifier(column.name) ~ ' is null and ' ~ text ~ ' is not null',
        'problems': [(is_misspelt, 'not_as_typed', 'is text or bytes, not written as the type ' ~ type.name
            ~ ' is. Mend it, or remove strict (or give --type) to read it as in a CSV file.')] + reading.problems,
    }) }}
{% endmacro %}


{# What a cell's source holds: a 'number', 'bytes' or 'text'. An export says so for each cell. #}
{% macro _cell_class(type, landed={}) -%}
    {%- set is_bytes, is_number = landed.is_binary or 'false', landed.is_number or 'false' -%}
    {%- set usual = 'number' if tieout._is_number(type)
        else 'bytes' if type.family == 'blob' and not type.is_text else 'text' -%}
    case when {{ is_bytes }} then 'bytes' when {{ is_number }} then 'number' else '{{ usual }}' end
{%- endmacro %}


{# The condition that a cell is not written as a value of this family. Bytes may be a UUID's. #}
{% macro _is_misspelt(text, class, family) -%}
    {%- set is_number = family in ('integer', 'decimal', 'float') -%}
    {%- set is_plain = tieout._matches(text, '(?:0|-?[1-9]\\d*)(?:\\.\\d+)?|-0\\.0*[1-9]\\d*') if is_number
        else tieout._matches(text, 'true|false|[01](?:\\.0)?') if family == 'boolean'
        else tieout._trim(text) ~ " <> ''" if family == 'json'
        else text ~ " <> '' and " ~ tieout._trim(text) ~ ' = ' ~ text -%}
    case when {{ text }} is null then false
    {%- if is_number %} when {{ class }} = 'number' then false{% endif %}
    {%- if family != 'uuid' %} when {{ class }} = 'bytes' then true{% endif %} else not ({{ is_plain }}) end
{%- endmacro %}


{# Bytes among text are written x'6162'. Text that reads so gains an apostrophe, and cannot be taken for them. #}
{% macro _with_bytes_marked(text, class) %}
    {{ return(tieout._case([
        (class ~ " = 'bytes'", "'x' || " ~ tieout._in_apostrophes(text)),
        (text ~ ' not like ' ~ tieout._literal("%x'%"), text),
        (tieout._matches(text, "'*x'[0-9a-f]*'"), tieout._literal("'") ~ ' || ' ~ text),
    ], text, none)) }}
{% endmacro %}


{% macro _in_apostrophes(text) -%}
    {{ tieout._literal("'") }} || {{ text }} || {{ tieout._literal("'") }}
{%- endmacro %}
