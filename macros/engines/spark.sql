{# Spark's `timestamp` is an instant, and `timestamp_ntz` a clock. #}
{% macro spark__tieout_describe(relation) %}
    {% set columns = [] %}
    {% for column in adapter.get_columns_in_relation(relation) if column.name not in columns | map('first') %}
        {% do columns.append((column.name, {'timestamp': 'timestamptz', 'timestamp_ntz': 'timestamp'}.get(column.dtype,
            column.dtype))) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{% macro spark__tieout_identifier(name) %}`{{ name | replace('`', '``') }}`{% endmacro %}

{# A backslash escapes, and ${...} would be replaced by a setting or an environment variable. #}
{% macro spark__tieout_literal(text) %}
    {% set escaped = namespace(text=text | string) %}
    {% for plain, escape in [('\\', '\\\\'), ("'", "\\'"), ('${', '$\\u007B'), ('\t', '\\t'), ('\n', '\\n'),
        ('\r', '\\r'), ('\u00a0', '\\u00A0')] %}
        {% set escaped.text = escaped.text.replace(plain, escape) %}
    {% endfor %}
    {{ return("'" ~ escaped.text ~ "'") }}
{% endmacro %}

{% macro spark__tieout_type_sql(type) %}
    {{ return({'text': 'string', 'timestamp': 'timestamp_ntz', 'timestamptz': 'timestamp',
        'blob': 'binary'}.get(type.name, type.name)) }}
{% endmacro %}

{% macro spark__tieout_lacks(action, type) %}
    {% if type.family in ('json', 'uuid', 'time')
        or (type.family == 'integer' and (type.name.startswith('u') or type.name == 'hugeint')) %}
        {{ return('Spark has no type ' ~ type.name) }}
    {% elif action == 'compare' and modules.re.search('\\bmap<|\\bvariant\\b', type.name) %}
        {{ return('Spark has no equality for ' ~ type.name) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{# Below a millionth the cast prints 2E-10, so such a number is printed with 1 added. #}
{% macro spark__tieout_decimal_text(number, type) %}
    {% set text = tieout._cast(number, 'text') %}
    {% if not 6 < type.scale <= 36 %}
        {{ return(text) }}
    {% endif %}
    {% set small = tieout._cast('abs(' ~ number ~ ')', tieout._decimal(type.scale + 1, type.scale)) %}
    {% set places = 'substr(' ~ tieout._cast(small ~ ' + 1', 'text') ~ ', 2)' %}
    {{ return(tieout._case([
        (text ~ " not like '%E%'", text),
        (number ~ ' < 0', "'-0' || " ~ places),
    ], "'0' || " ~ places, none)) }}
{% endmacro %}

{% macro spark__tieout_matches(text, regex) -%}
    regexp_like({{ text }}, {{ tieout._literal('^(?:' ~ regex ~ ')\\z') }})
{%- endmacro %}

{% macro spark__tieout_replace_all(text, regex, replacement='') -%}
    regexp_replace({{ text }}, {{ tieout._literals([regex, replacement | replace('\\', '$')]) }})
{%- endmacro %}

{# A cast between clock and instant would go through the session's time zone. #}
{% macro spark__tieout_utc_clock(instant, type) -%}
    (timestamp_ntz '1970-01-01' + unix_micros({{ instant }}) * interval '0.000001' second)
{%- endmacro %}

{% macro spark__tieout_instant(utc_clock) %}timestamp_micros({{ tieout._spark_micros(utc_clock) }}){% endmacro %}

{% macro spark__tieout_rezone(clock, from_zone, to_zone) -%}
    convert_timezone({{ tieout._literals([from_zone, to_zone]) }}, {{ clock }})
{%- endmacro %}

{% macro spark__tieout_seconds(value, type) %}
    {% set micros = 'unix_micros(' ~ value ~ ')' if type.family == 'timestamptz'
        else tieout._spark_micros(tieout._cast(value, 'timestamp')) %}
    {{ return(micros ~ ' * 0.000001') }}
{% endmacro %}

{% macro _spark_micros(clock) %}timestampdiff(microsecond, timestamp_ntz '1970-01-01', {{ clock }}){% endmacro %}

{% macro spark__tieout_unique_id() %}uuid(){% endmacro %}

{% macro spark__tieout_count_up_to(count) %}explode(sequence(1, {{ count }})){% endmacro %}

{% macro spark__tieout_joined_in_order(text, separator) -%}
    array_join(array_sort(collect_list({{ text }})), {{ tieout._literal(separator) }})
{%- endmacro %}

{% macro spark__tieout_from_hex(text) %}cast(conv({{ text }}, 16, 10) as bigint){% endmacro %}

{% macro spark__tieout_sha256(text) %}sha2({{ text }}, 256){% endmacro %}

{# to_json takes no bare string, so the brackets of an array are cut off. #}
{% macro spark__tieout_json_string(text) -%}
    nullif({{ tieout._replace_all('to_json(array(' ~ text ~ '))', '^\\[|\\]\\z') }}, 'null')
{%- endmacro %}

{% macro spark__tieout_days_between(start, end) %}datediff({{ end }}, {{ start }}){% endmacro %}

{% macro spark__tieout_word_run(text, start, count) -%}
    array_join(slice(split({{ text }}, ' '), {{ start }}, {{ count }}), ' ')
{%- endmacro %}

{% macro spark__tieout_copies_plans() %}{{ return(true) }}{% endmacro %}
