{# Trino keeps every name in lower case. A time that is finer than a microsecond is a type of its own here. #}
{% macro trino__tieout_describe(relation) %}
    {% set query %}
        select column_name, data_type
        from {{ tieout._identifier(relation.database or target.database) }}.information_schema.columns
        where table_schema = {{ tieout._literal(relation.schema | lower) }}
            and table_name = {{ tieout._literal(relation.identifier | lower) }}
        order by ordinal_position
    {% endset %}
    {% set columns = [] %}
    {% for name, type in run_query(query).rows %}
        {% set fine = modules.re.fullmatch('(time|timestamp)\\((?:[7-9]|1\\d)\\)( with time zone)?', type) %}
        {% do columns.append((name, fine.group(1) ~ ('tz' if fine.group(2) else '') ~ '_ns' if fine
            else 'blob' if type == 'varbinary' else 'padded_text' if type.startswith('char(') else type)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# dbt-trino cuts SQL into statements at semicolons, and takes a backslash before a quote for an escape. #}
{% macro trino__tieout_literal(text) %}
    {% set text = text | string | replace("'", "''") %}
    {% if text.isprintable() and not modules.re.search(";|\\\\('|$)", text) %}
        {{ return("'" ~ text ~ "'") }}
    {% endif %}
    {% set parts = [] %}
    {% for part in modules.re.split('([\\x00-\\x1f\\xa0;\\\\])', text) %}
        {% do parts.append(part if loop.index is odd else '\\%04X' % part.encode('latin-1')[0]) %}
    {% endfor %}
    {{ return("U&'" ~ parts | join ~ "'") }}
{% endmacro %}

{# A bare `timestamp` would round to milliseconds, and Iceberg stores no small integer. #}
{% macro trino__tieout_type_sql(type) %}
    {{ return({'text': 'varchar', 'float': 'real', 'blob': 'varbinary', 'time': 'time(6)', 'timestamp': 'timestamp(6)',
        'timestamptz': 'timestamp(6) with time zone', 'time_ns': 'time(12)', 'timestamp_ns': 'timestamp(12)',
        'timestamptz_ns': 'timestamp(12) with time zone', 'timetz_ns': 'time(12) with time zone',
        'tinyint': 'integer', 'smallint': 'integer'}.get(type.name, type.name)) }}
{% endmacro %}

{% macro trino__tieout_lacks(action, type) %}
    {% if modules.re.search('\\bjson($|[,)])', type.name) %}
        {{ return("Trino's json rounds long numbers, and so takes different ones for equal") }}
    {% elif modules.re.search('^time\\w*_ns$|\\btime(stamp)?\\(([7-9]|1\\d)\\)', type.name)
        or (type.name == 'text' and tieout._is_time(type)) %}
        {{ return("Trino's tables may round a time that is finer than a microsecond") }}
    {% elif type.family == 'integer' and (type.name.startswith('u') or type.name == 'hugeint') %}
        {{ return('Trino has no type ' ~ type.name) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{% macro trino__tieout_try_cast(text, type) %}
    {% if type.name in ('tinyint', 'smallint') %}
        {{ return(tieout._cast('try_cast(' ~ text ~ ' as ' ~ type.name ~ ')', type)) }}
    {% elif type.family == 'timestamp' %}
        {% set text = 'replace(' ~ text ~ ", 'T', ' ')" %}
    {% elif type.family == 'uuid' %}
        {% set text = tieout._replace_all(text, '^(.{8})-?(.{4})-?(.{4})-?(.{4})-?', '\\1-\\2-\\3-\\4-') %}
    {% endif %}
    {{ return('try_' ~ tieout._cast(text, type)) }}
{% endmacro %}

{# The cast would cut a `real` to seven digits, and takes no list. #}
{% macro trino__tieout_plain_text(value, type) %}
    {% if type.family == 'float' %}
        {{ return("nullif(format('%s', " ~ value ~ "), 'null')") }}
    {% elif type.family in ('timestamp', 'time') or type.name == 'time_ns' %}
        {{ return(tieout._replace_all(tieout._cast(value, 'text'), '\\.0+$|(\\.\\d*[1-9])0+$', '\\1')) }}
    {% elif type.family == 'json' or modules.re.match('(array|map|row)\\(', type.name) %}
        {{ return('json_format(cast(' ~ value ~ ' as json))') }}
    {% endif %}
    {{ return(tieout._cast(value, 'text')) }}
{% endmacro %}

{# From Java's 1.0E-5 and 1.5E7 to DuckDB's 1e-05 and 15000000.0. #}
{% macro trino__tieout_float_text(number) %}
    {{ return(tieout._respelt_float(
        'abs({0}) >= 1e-4 and abs({0}) < 1e16'.format(number), tieout._plain_text(number, tieout._type('double')),
        [('e(\\d)', 'e+\\1'), ('e-(\\d)$', 'e-0\\1')]
    )) }}
{% endmacro %}

{% macro trino__tieout_hex(bytes) %}lower(to_hex({{ bytes }})){% endmacro %}

{% macro trino__tieout_from_hex(text) %}from_base({{ text }}, 16){% endmacro %}

{% macro trino__tieout_sha256(text) %}{{ tieout._hex('sha256(to_utf8(' ~ text ~ '))') }}{% endmacro %}

{% macro trino__tieout_md5(text) %}{{ tieout._hex('md5(to_utf8(' ~ text ~ '))') }}{% endmacro %}

{# Past the last part, split_part gives NULL. #}
{% macro trino__tieout_split_part(text, separator, number) %}
    {% set part = 'split_part(' ~ text ~ ', ' ~ tieout._literal(separator) ~ ', ' ~ number ~ ')' %}
    {% if number == 1 %}
        {{ return(part) }}
    {% elif number is number and separator | length == 1 %}
        {{ return('split_part(' ~ text ~ ' || ' ~ tieout._literals([separator * (number - 1), separator]) ~ ', '
            ~ number ~ ')') }}
    {% endif %}
    {{ return('coalesce(' ~ part ~ ', substr(' ~ text ~ ', 1, 0))') }}
{% endmacro %}

{# Trino escapes an emoji too, so it is given only what JSON must escape. #}
{% macro trino__tieout_json_string(text) -%}
    ('"' || regexp_replace({{ tieout._to_text(text) }}, '(["\\\x00-\x1f])',
    found -> regexp_replace(json_format(cast(found[1] as json)), '^"|"\z')) || '"')
{%- endmacro %}

{# Trino hashes only `=`. A list without NULL and NaN serves for that, and the second condition decides. #}
{% macro trino__tieout_joins(one, other) -%}
    filter(array[{{ one }}], item -> item = item) = filter(array[{{ other }}], item -> item = item)
    and {{ one }} is not distinct from {{ other }}
{%- endmacro %}

{# Beside a char, a varchar would lose its trailing spaces. #}
{% macro trino__tieout_exact(value, type) %}
    {{ return(tieout._as_text(value, type) if type.family == 'text'
        else tieout._cast(value, type) if type.name in ('tinyint', 'smallint') else value) }}
{% endmacro %}

{# Iceberg stores no char, json or small integer. #}
{% macro trino__tieout_groupable(value, type) %}
    {{ return(tieout._as_text(value, type) if type.family == 'json' else tieout._exact(value, type)) }}
{% endmacro %}

{# Here $ would also match before a last line break. #}
{% macro _trino_regex(regex) %}
    {% set parts = [] %}
    {% for part in modules.re.split('(\\\\.|\\[\\^?\\]?(?:\\\\.|[^]\\\\])*\\])', regex) %}
        {% do parts.append(part | replace('$', '\\z') if loop.index is odd else part) %}
    {% endfor %}
    {{ return(tieout._literal(parts | join)) }}
{% endmacro %}

{% macro trino__tieout_matches(text, regex) -%}
    regexp_like({{ text }}, {{ tieout._trino_regex('^(?:' ~ regex ~ ')$') }})
{%- endmacro %}

{% macro trino__tieout_replace_all(text, regex, replacement='') %}
    {{ return('regexp_replace(' ~ text ~ ', ' ~ tieout._trino_regex(regex) ~ ', '
        ~ tieout._literal(modules.re.sub('\\\\(\\d)', '$\\1', replacement | replace('$', '\\$'))) ~ ')') }}
{% endmacro %}

{% macro trino__tieout_word_run(text, start, count) -%}
    array_join(slice(split({{ text }}, ' '), {{ start }}, {{ count }}), ' ')
{%- endmacro %}

{# The cast keeps the clock of the value's own zone. #}
{% macro trino__tieout_utc_clock(instant, type) %}
    {{ return(tieout._cast('at_timezone(' ~ instant ~ ", 'UTC')", type.name | replace('tz', ''))) }}
{% endmacro %}

{% macro trino__tieout_instant(utc_clock) %}with_timezone({{ utc_clock }}, 'UTC'){% endmacro %}

{% macro trino__tieout_rezone(clock, from_zone, to_zone) -%}
    cast(at_timezone(
        with_timezone({{ clock }}, {{ tieout._literal(from_zone) }}), {{ tieout._literal(to_zone) }}
    ) as timestamp(6))
{%- endmacro %}

{# date_diff stops at milliseconds, so the fraction is read from the text. #}
{% macro trino__tieout_seconds(value, type) %}
    {% if type.family == 'date' %}
        {{ return(tieout._days_between("date '1970-01-01'", value) ~ ' * 86400.000000') }}
    {% endif %}
    {% set clock = tieout._utc_clock(value, tieout._type('timestamptz')) if type.family == 'timestamptz'
        else tieout._cast(value, type.family) %}
    {% set start = "time '00:00:00'" if type.family == 'time' else "timestamp '1970-01-01 00:00:00'" %}
    {{ return("(date_diff('second', " ~ start ~ ", date_trunc('second', " ~ clock ~ ')) + '
        ~ tieout._cast('substr(' ~ tieout._cast(clock, 'text') ~ ', -7)', tieout._decimal(6, 6)) ~ ')') }}
{% endmacro %}

{% macro trino__tieout_days_between(start, end) %}date_diff('day', {{ start }}, {{ end }}){% endmacro %}

{% macro trino__tieout_copies_plans() %}{{ return(true) }}{% endmacro %}

{% macro trino__tieout_repeats_work() %}{{ return(true) }}{% endmacro %}

{% macro trino__tieout_unique_id() %}uuid(){% endmacro %}

{# sequence() stops at 10,000, and counts down to 0. #}
{% macro trino__tieout_copied(rows, count, name) -%}
    select originals.*, copies.{{ name }}
    from {{ rows }} as originals
    cross join unnest(regexp_extract_all(rpad('', greatest({{ count }}, 0), 'x'), 'x'))
        with ordinality as copies (_mark, {{ name }})
{%- endmacro %}

{# listagg stops at a megabyte. #}
{% macro trino__tieout_joined_in_order(text, separator) -%}
    array_join(array_sort(array_agg({{ text }}) filter (where {{ text }} is not null)), {{
        tieout._literal(separator) }})
{%- endmacro %}

{# Few connectors truncate, and `memory` cannot delete either. #}
{% macro trino__tieout_emptying(table) %}
    {% if tieout._value_of('select connector_name from system.metadata.catalogs where catalog_name = '
        ~ tieout._literal(table.database | lower)) != 'memory' %}
        {{ return('delete from ' ~ table) }}
    {% endif %}
    {% set empty = table.incorporate(path={'identifier': table.identifier ~ '__empty'}) %}
    {{ return('drop table if exists ' ~ empty ~ '; create table ' ~ empty ~ ' (like ' ~ table ~ '); drop table ' ~ table
        ~ '; alter table ' ~ empty ~ ' rename to ' ~ table) }}
{% endmacro %}
