{% macro postgres__tieout_describe(relation) %}
    {% set columns %}
        select
            attname,
            case typtype
                when 'e' then 'text'
                when 'd' then format_type(typbasetype, typtypmod)
                else format_type(atttypid, atttypmod)
            end
        from pg_attribute
        inner join pg_type on pg_type.oid = atttypid
        where attrelid = to_regclass({{ tieout._literal(relation.render()) }}) and attnum > 0 and not attisdropped
        order by attnum
    {% endset %}
    {{ return(run_query(columns).rows) }}
{% endmacro %}

{% macro postgres__tieout_type_sql(type) %}
    {{ return({'double': 'double precision', 'float': 'real', 'blob': 'bytea', 'tinyint': 'smallint'}.get(type.name,
        type.name)) }}
{% endmacro %}

{% macro postgres__tieout_max_precision() %}{{ return(1000) }}{% endmacro %}

{% macro postgres__tieout_lacks(action, type) %}
    {% if action == 'read' and type.family == 'json' %}
        {{ return('PostgreSQL 15 cannot tell whether text is JSON without failing the query') }}
    {% elif type.family == 'integer' and type.name not in ('smallint', 'integer', 'bigint') %}
        {{ return('PostgreSQL has no ' ~ type.name) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}

{# There is no try_cast, so the range or the calendar is checked before the cast. #}
{% macro postgres__tieout_try_cast(text, type) %}
    {% set number = 'cast(' ~ text ~ ' as numeric)' %}
    {% if type.family == 'integer' %}
        {% set bound = 2 ** {'smallint': 15, 'integer': 31, 'bigint': 63}[type.name] %}
        {{ return(tieout._when(number ~ ' between -' ~ bound ~ ' and ' ~ (bound - 1), tieout._cast(number, type))) }}
    {% elif type.family == 'decimal' %}
        {% set fits = 'abs(' ~ number ~ ') < 1e' ~ (type.precision - type.scale) %}
    {% elif type.family == 'float' %}
        {% set bounds = '5e-324 and 1.7976931348623157e308' if type.name == 'double' else '1.4e-45 and 3.4028235e38' %}
        {% set fits = number ~ ' = 0 or abs(' ~ number ~ ') between ' ~ bounds %}
    {% elif type.family in ('date', 'timestamp') %}
        {% set leap_year = '(\\d\\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)' %}
        {% set day = '\\d{4}-(\\d\\d?-(0?[1-9]|1\\d|2[0-8])|(0?[13-9]|1[0-2])-(29|30)|(0?[13578]|1[02])-31)' %}
        {% set fits = tieout._matches(text, '(' ~ day ~ '|' ~ leap_year ~ '-0?2-29)([ T].*)?') %}
    {% else %}
        {{ return(tieout._cast(text, type)) }}
    {% endif %}
    {{ return(tieout._when(fits, tieout._cast(text, type))) }}
{% endmacro %}

{% macro postgres__tieout_hex(bytes) %}encode({{ bytes }}, 'hex'){% endmacro %}

{# A full join refuses `is not distinct from`, but arrays take NULL as equal to NULL, and hash. #}
{% macro postgres__tieout_joins(one, other) %}array[{{ one }}] = array[{{ other }}]{% endmacro %}

{% macro postgres__tieout_exact(value, type) %}
    {{ return('(cast(' ~ value ~ ' as text) collate "C")' if type.family in ('text', 'other') else value) }}
{% endmacro %}

{% macro postgres__tieout_groupable(value, type) %}
    {{ return('cast(' ~ value ~ ' as text)' if type.family in ('json', 'other') else value) }}
{% endmacro %}

{% macro postgres__tieout_sorted_json(text) %}cast(cast({{ text }} as jsonb) as text){% endmacro %}

{# Under the collation "C", lower() would know only ASCII. #}
{% macro postgres__tieout_lower_case(text) %}(lower(({{ text }}) collate "und-x-icu") collate "C"){% endmacro %}

{# Here \d would take the digits of every script, and a character's number is written \uXXXX. #}
{% macro _postgres_regex(regex) %}
    {{ return(tieout._literal(modules.re.sub('\\\\x\\{(\\w{4})\\}', '\\\\u\\1', regex | replace('\\d', '[0-9]')))) }}
{% endmacro %}

{% macro postgres__tieout_matches(text, regex) -%}
    ({{ text }} ~ {{ tieout._postgres_regex('^(?:' ~ regex ~ ')$') }})
{%- endmacro %}

{% macro postgres__tieout_replace_all(text, regex, replacement='') -%}
    regexp_replace({{ text }}, {{ tieout._postgres_regex(regex) }}, {{ tieout._literal(replacement) }}, 'g')
{%- endmacro %}

{% macro postgres__tieout_utc_clock(instant, type) %}timezone('UTC', {{ instant }}){% endmacro %}

{% macro postgres__tieout_seconds(value, type) %}extract(epoch from {{ value }}){% endmacro %}

{% macro postgres__tieout_from_hex(text) -%}
    cast(cast('x' || lpad({{ text }}, 15, '0') as bit(60)) as bigint)
{%- endmacro %}

{% macro postgres__tieout_sha256(text) %}encode(sha256(convert_to({{ text }}, 'UTF8')), 'hex'){% endmacro %}

{# Compiling these long expressions takes PostgreSQL several times as long as running them. It has no statistics on a
   key in its exact form, and would sort a whole side to join it with a few keys. #}
{% macro postgres__tieout_prepare_session() %}
    {% do run_query('set jit = off; set enable_mergejoin = off') if flags.WHICH in ('run', 'build', 'test', 'retry') %}
{% endmacro %}

{% macro postgres__tieout_instant(utc_clock) %}timezone('UTC', {{ utc_clock }}){% endmacro %}

{% macro postgres__tieout_rezone(clock, from_zone, to_zone) -%}
    timezone({{ tieout._literal(to_zone) }}, timezone({{ tieout._literal(from_zone) }}, {{ clock }}))
{%- endmacro %}

{% macro postgres__tieout_unique_id() %}gen_random_uuid(){% endmacro %}

{% macro postgres__tieout_count_up_to(count) %}generate_series(1, {{ count }}){% endmacro %}

{% macro postgres__tieout_joined_in_order(text, separator) -%}
    string_agg({{ text }}, {{ tieout._literal(separator) }} order by {{ text }})
{%- endmacro %}

{% macro postgres__tieout_json_string(text) -%}
    {{ tieout._to_text('to_json(' ~ tieout._to_text(text) ~ ')') }}
{%- endmacro %}

{% macro postgres__tieout_word_run(text, start, count) -%}
    array_to_string((string_to_array({{ text }}, ' '))[({{ start }}):({{ start }} + {{ count }} - 1)], ' ')
{%- endmacro %}

{% macro postgres__tieout_cte_as(use) %}as {{ 'not ' if use == 'inlined' }}materialized{% endmacro %}

{% macro postgres__tieout_holds_up_views(table) %}
    {{ return(tieout._value_of("select count(*) from pg_depend where deptype = 'n' and refobjid = cast("
        ~ tieout._literal(table.render()) ~ ' as regclass)') > 0) }}
{% endmacro %}
