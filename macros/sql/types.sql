{# A type is a dictionary: `name` (DuckDB's spelling, on every engine), `family`, and for exact
   numbers `precision` and `scale`. An unconstrained PostgreSQL numeric has neither. A landed blob whose values
   are all text has `is_text`, and text that the engine fills up with spaces `is_padded`. #}
{% macro _type(spelling) %}
    {% set spelt = spelling | string | trim | lower %}
    {% if spelt == 'text' %}
        {{ return({'name': 'text', 'family': 'text', 'precision': none, 'scale': none}) }}
    {% elif spelt == 'padded_text' %}
        {{ return(dict(tieout._type('text'), is_padded=true)) }}
    {% elif spelt == 'binary_text' %}
        {{ return(dict(tieout._type('blob'), is_text=true)) }}
    {% endif %}
    {% set sized = modules.re.fullmatch('(?:decimal|numeric) *\\( *(\\d+) *(?:, *(\\d+) *)?\\)', spelt) %}
    {% if sized %}
        {{ return(tieout._decimal(sized.group(1) | int, (sized.group(2) or 0) | int)) }}
    {% endif %}
    {% set bare = modules.re.sub('\\(\\d+\\)(?= with|$)|(?<=^enum)\\(.*\\)$| collate \\w+$', '', spelt) %}
    {% set name = {
        'varchar': 'text', 'string': 'text', 'character varying': 'text', 'character': 'text', 'char': 'text',
        'enum': 'text', 'citext': 'text', 'int': 'integer', 'double precision': 'double', 'real': 'float',
        'bool': 'boolean', 'decimal': 'numeric', 'datetime': 'timestamp', 'timestamp_s': 'timestamp',
        'timestamp_ms': 'timestamp', 'timestamp without time zone': 'timestamp',
        'timestamp with time zone': 'timestamptz', 'time without time zone': 'time', 'jsonb': 'json',
        'bytea': 'blob', 'binary': 'blob',
    }.get(bare, bare) %}
    {% set digits = {
        'tinyint': 3, 'smallint': 5, 'integer': 10, 'bigint': 19, 'hugeint': 39,
        'utinyint': 3, 'usmallint': 5, 'uinteger': 10, 'ubigint': 20, 'uhugeint': 39,
    } %}
    {% if name in digits %}
        {{ return({'name': name, 'family': 'integer', 'precision': digits[name], 'scale': 0}) }}
    {% endif %}
    {% set family = {
        'text': 'text', 'numeric': 'decimal', 'double': 'float', 'float': 'float', 'boolean': 'boolean',
        'date': 'date', 'timestamp': 'timestamp', 'timestamp_ns': 'timestamp', 'timestamptz': 'timestamptz',
        'timestamptz_ns': 'timestamptz', 'time': 'time', 'json': 'json', 'uuid': 'uuid', 'blob': 'blob',
    }.get(name, 'other') %}
    {{ return({'name': spelling if family == 'other' else name, 'family': family, 'precision': none, 'scale': none}) }}
{% endmacro %}


{# A relation's columns as {name, type}; an empty list where it does not exist. #}
{% macro _columns_of(relation) %}
    {{ return(tieout._typed_columns(tieout._describe(relation))) }}
{% endmacro %}


{# (name, spelling) pairs as columns. A wide table has few types, and each is parsed once. #}
{% macro _typed_columns(pairs) %}
    {% set columns, types = [], {} %}
    {% for name, spelling in pairs %}
        {% do types.update({} if spelling in types else {spelling: tieout._type(spelling)}) %}
        {% do columns.append({'name': name, 'type': types[spelling]}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _decimal(precision, scale) %}
    {{ return({'name': 'decimal(' ~ precision ~ ',' ~ scale ~ ')', 'family': 'decimal', 'precision': precision,
        'scale': scale}) }}
{% endmacro %}


{% macro _is_number(type) %}
    {{ return(type.family in ('integer', 'decimal', 'float')) }}
{% endmacro %}


{% macro _is_time(type) %}
    {{ return(type.family in ('date', 'timestamp', 'timestamptz', 'time')) }}
{% endmacro %}


{# A list, struct or map of DuckDB's. #}
{% macro _is_nested(type) %}
    {{ return(target.type == 'duckdb' and modules.re.match('(?is)(struct|map)\\(|.*\\]$', type.name) is not none) }}
{% endmacro %}


{# The type that holds every value of both exactly, or none. #}
{% macro _common_type(one, other) %}
    {% if one.name == other.name %}
        {{ return(tieout._type('text') if other.get('is_padded') else other) }}
    {% endif %}
    {% set first, second = [one, other] | sort(attribute='family,name') %}
    {% set families = first.family ~ ' ' ~ second.family %}
    {% if families in ('decimal decimal', 'decimal integer', 'integer integer') %}
        {% if one.precision is none or other.precision is none %}
            {{ return(tieout._type('numeric')) }}
        {% elif families == 'integer integer' and one.name.startswith('u') == other.name.startswith('u') %}
            {{ return(one if one.precision > other.precision else other) }}
        {% endif %}
        {% set scale = [one.scale, other.scale] | max %}
        {% set precision = [one.precision - one.scale, other.precision - other.scale] | max + scale %}
        {{ return(tieout._decimal(precision, scale) if precision <= tieout._max_precision() else none) }}
    {% elif families == 'float float' or (families == 'float integer' and second.precision <= 15) %}
        {{ return(tieout._type('double')) }}
    {% elif families == 'json other' and tieout._is_nested(second) %}
        {{ return(first) }}
    {% elif families == 'date timestamp' and second.name == 'timestamp' %}
        {{ return(second) }}
    {% elif families in ('date timestamp', 'timestamp timestamp', 'timestamptz timestamptz') %}
        {# Nanoseconds end in 2262 and microseconds are coarser, so only their text holds both. #}
        {{ return({'name': 'text', 'family': second.family, 'precision': none, 'scale': none}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# The type in which compare's two sides meet. Numbers that no one type holds meet as their digits. #}
{% macro _meeting_type(one, other) %}
    {% set common = tieout._common_type(one, other) %}
    {% set first, second = [one, other] | sort(attribute='family') %}
    {% if common or not tieout._is_number(first) or second.family not in ('decimal', 'integer') %}
        {{ return(common) }}
    {% endif %}
    {% set is_float = first.family == 'float' %}
    {{ return({'name': 'text', 'family': 'decimal', 'precision': none, 'whole': second if is_float else none,
        'scale': none if is_float else [one.scale, other.scale] | max}) }}
{% endmacro %}


{% macro _type_for_all(types) %}
    {% set state = namespace(type=none) %}
    {% for type in types %}
        {% set state.type = type if loop.first else state.type and tieout._common_type(state.type, type) %}
    {% endfor %}
    {{ return(state.type) }}
{% endmacro %}


{% macro _cast(expression, type) -%}
    cast({{ expression }} as {{ tieout._type_sql(tieout._type(type) if type is string else type) }})
{%- endmacro %}


{% macro _to_text(expression) %}{{ tieout._cast(expression, 'text') }}{% endmacro %}


{% macro _typed_literal(value, type) %}
    {{ return(tieout._cast('null' if value is none else tieout._literal(value), type)) }}
{% endmacro %}


{% macro _null_text() %}{{ tieout._cast('null', 'text') }}{% endmacro %}


{# A value in a type that _common_type or _meeting_type chose. #}
{% macro _widen(expression, type, wider) %}
    {% if type.name == wider.name and not type.get('is_padded') %}
        {{ return(expression) }}
    {% elif wider.family == 'json' %}
        {# A float goes by way of its shortest text, or JSON would give it a double's digits. #}
        {% set pieces = modules.re.split('(?i)\\bfloat(?=[,)[])(?=(?:[^"]*"[^"]*")*[^"]*$)', type.name) %}
        {% set value = 'cast(cast(' ~ expression ~ ' as ' ~ pieces | join('varchar') ~ ') as '
            ~ pieces | join('double') ~ ')' %}
        {{ return(tieout._cast(value if pieces | length > 1 else expression, wider)) }}
    {% elif wider.name != 'text' %}
        {{ return(tieout._cast(expression, wider)) }}
    {% elif type.family == 'decimal' and wider.family == 'decimal' %}
        {{ return(tieout._without_trailing_zeros(tieout._as_text(expression, type))) }}
    {% elif type.family == 'float' and wider.get('whole') %}
        {# A float that the integer's type holds is cast exactly. Any other prints as no integer does. #}
        {% set end = 2 ** {'bigint': 63, 'ubigint': 64, 'hugeint': 127, 'uhugeint': 128}[wider.whole.name] %}
        {% set start = 0 if wider.whole.name.startswith('u') else -end %}
        {% set value = tieout._cast(expression, 'double') %}
        {% set is_held = tieout._when(value ~ ' >= ' ~ start ~ 'e0 and ' ~ value ~ ' < ' ~ end ~ 'e0',
            value ~ ' = floor(' ~ value ~ ')') %}
        {{ return(tieout._case([(is_held, tieout._cast(tieout._cast(value, wider.whole), 'text'))],
            tieout._as_text(expression, type), none)) }}
    {% elif type.family == 'date' and wider.family == 'timestamp' %}
        {{ return(tieout._as_text(tieout._cast(expression, 'timestamp'), tieout._type('timestamp'))) }}
    {% endif %}
    {{ return(tieout._as_text(expression, type)) }}
{% endmacro %}


{# A value's text: the same on every engine and in every session time zone. #}
{% macro _as_text(expression, type) %}
    {% if type.family == 'float' %}
        {{ return(tieout._float_text(expression)) }}
    {% elif type.get('is_padded') %}
        {{ return("trim(trailing ' ' from " ~ tieout._cast(expression, 'text') ~ ')') }}
    {% elif type.name == 'text' %}
        {{ return(tieout._cast(expression, 'text')) }}
    {% elif type.family == 'timestamptz' %}
        {% set clock = tieout._plain_text(tieout._utc_clock(expression, type), tieout._type('timestamp')) %}
        {# An infinity has no offset. #}
        {{ return('replace(' ~ clock ~ " || '+00', 'infinity+00', 'infinity')") }}
    {% elif type.family == 'blob' %}
        {{ return('decode(' ~ expression ~ ')' if type.get('is_text') else tieout._hex(expression)) }}
    {% elif type.family == 'decimal' and type.scale %}
        {{ return(tieout._decimal_text(expression, type)) }}
    {% endif %}
    {{ return(tieout._plain_text(expression, type)) }}
{% endmacro %}


{# A number as a decimal, or NULL where it is too large, infinite or NaN. A float goes by way of
   its shortest text, so that 1.01 is 1.01 and not the binary fraction beside it. #}
{% macro _as_decimal(expression, type, precision, scale) %}
    {% set target = tieout._decimal(precision, scale) %}
    {# Rounding may carry into one more digit. #}
    {% if type.precision is not none and type.precision - type.scale
        + (1 if type.scale > scale else 0) <= precision - scale %}
        {{ return(tieout._cast(expression, target)) }}
    {% endif %}
    {% set bound = '9' * (precision - scale) or '0' %}
    {# Trino takes a whole number for a bigint. DuckDB's hugeint fits no decimal. #}
    {% set bound = bound ~ '.' if bound | length > 18 and type.precision != 39 else bound %}
    {% set value = tieout._plain_text(expression, type) if type.family == 'float' else expression %}
    {{ return(tieout._when(expression ~ ' between -' ~ bound ~ ' and ' ~ bound, tieout._cast(value, target))) }}
{% endmacro %}


{# A decimal's text, the same at any scale. #}
{% macro _without_trailing_zeros(text) %}
    {{ return(tieout._replace_all(text, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')) }}
{% endmacro %}


{# One amount less another, with NULL as 0. At the full 38 digits, Spark would drop the last place. #}
{% macro _less(spec, one, other) %}
    {% set type = tieout._decimal(37, spec.total_type.scale) if spec.total_type.precision else spec.total_type %}
    {{ return(tieout._cast('coalesce(' ~ one ~ ', 0)', type) ~ ' - '
        ~ tieout._cast('coalesce(' ~ other ~ ', 0)', type)) }}
{% endmacro %}
