{# Reading numbers. An engine's own cast rounds in silence and takes 1_000 or 0x10, so text is first
   made plain (a sign, digits, a point, an exponent) and cast only if every digit will be kept. #}

{% macro _number_reading(column, step) %}
    {% set type, mark, rest, plain = column.type, column.decimal_mark, step.rest, step.plain %}
    {% set signed, exponent = step.signed if column.negative else rest, tieout._minor_exponent(column) %}
    {% if type.family == 'float' %}
        {% set is_exact, branches = tieout._float_casts(step, type) %}
    {% else %}
        {% set is_exact = tieout._places(step.digits) ~ ' <= ' ~ type.scale %}
        {% set digits = step.digits if type.scale else tieout._split_part(step.digits, '.', 1) %}
        {% set branches = [(is_exact, tieout._try_cast(digits, type))] %}
    {% endif %}
    {% set value = tieout._case(branches if exponent else [(rest ~ ' is null', step.direct)] + branches) %}
    {# On PostgreSQL a `case` would forget the precision and scale. #}
    {{ return({
        'value': tieout._cast(value, type) if type.family == 'decimal' else value,
        'steps': {
            'direct': not exponent and tieout._when(*tieout._quick_number(step.text, type, mark)),
            'signed': column.negative
                and tieout._when(rest ~ ' is not null', tieout._signed_by_side(rest, column.negative)),
            'plain': tieout._plain_number(signed, mark, exponent, takes_codes=true),
            'digits': type.family != 'float' and tieout._written_out(plain),
            'currency': not tieout._is_number(column.input)
                and tieout._when(plain ~ ' is not null', tieout._currency_in(signed)),
        },
        'problems': [
            (column.currency and exponent ~ ' is null', 'unknown_currency',
                'is in minor units of a currency that is missing or not in ISO 4217. Map it to its code.'),
            (not column.negative and tieout._matches(rest, '.*\\d.*') ~ ' and ' ~ tieout._signed_by_side(rest, 'DR')
                ~ ' <> ' ~ rest, 'not_a_number',
                "is marked as a debit or a credit. Say which is negative: set negative to 'DR' or 'CR'."),
            (plain ~ ' is null and ' ~ tieout._has_other_mark(signed), 'unclear_decimal_mark',
                "is no number with the decimal_mark '" ~ mark ~ "'. Check decimal_mark." if mark
                else "cannot be read until decimal_mark is set to '.' or ','."),
            (plain ~ ' is null', 'not_a_number', 'is not a number. If it stands for no value, add it to null_if.'),
            (is_exact, 'out_of_range', 'is out of the range of ' ~ type.name ~ '. Give the column a wider type.'),
            (true, 'too_precise', 'is finer than ' ~ type.name ~ '. Give the column a type with more decimal places.'),
        ],
    }) }}
{% endmacro %}


{# The condition that a float keeps every digit, and the branches of a `case` for it. Two different texts must not
   become one. Up to 15 digits they cannot (6 in a `float`); past that, the text must be the float's own, so
   9007199254740993 is no double. The 17 digits in which C prints a fraction, as in 0.10000000000000001, are taken on
   trust. #}
{% macro _float_casts(step, type) %}
    {% set digits, number = tieout._significant_digits(step.plain), tieout._try_cast(step.plain, type) %}
    {% set is_double, word = type.name == 'double', 'lower(' ~ step.rest ~ ')' %}
    {% set is_exact -%}
        case when length({{ digits }}) <= {{ 15 if is_double else 6 }} then true
        {%- if is_double %} when length({{ digits }}) = 17 and abs({{ number }}) < 1e12 then true
        {%- endif %} else {{ digits }} = {{ tieout._significant_digits(tieout._plain_text(number, type)) }} end
    {%- endset %}
    {# An engine's cast gives infinity for what is too large, and zero for what is too small. #}
    {% set bounds = '1e-307 and 1.7976931348623157e308' if is_double else '1e-37 and 3.4028235e38' %}
    {% set is_held %}{{ is_exact }} and ({{ digits }} = '' or abs({{ number }}) between {{ bounds }}){% endset %}
    {% set endless -%}
        case when {{ word }} = 'nan' then 'NaN' when {{ step.rest }} like '-%' then '-Infinity' else 'Infinity' end
    {%- endset %}
    {{ return((is_exact, [
        (is_held, number),
        (tieout._matches(word, '(?:[-+]?inf(?:inity)?|nan)'), tieout._cast(endless, type)),
    ])) }}
{% endmacro %}


{% macro _significant_digits(plain) -%}
    trim(both '0' from translate({{ tieout._split_part('lower(' ~ plain ~ ')', 'e', 1) }}, '+-.', ''))
{%- endmacro %}


{# A plain number with its exponent written out. DuckDB's own cast loses 1050e-2. #}
{% macro _written_out(plain) -%}
    {%- set mantissa = tieout._split_part('lower(' ~ plain ~ ')', 'e', 1) -%}
    {%- set power -%}
        coalesce(cast(nullif({{ tieout._split_part('lower(' ~ plain ~ ')', 'e', 2) }}, '') as integer), 0)
    {%- endset -%}
    {%- set digits -%}
        rpad('', greatest(-{{ power }}, 0) + 1, '0') || translate({{ mantissa }}, '+-.', '')
            || rpad('', greatest({{ power }}, 0), '0')
    {%- endset -%}
    {%- set point -%}
        length(translate({{ tieout._split_part(mantissa, '.', 1) }}, '+-', '')) + greatest({{ power }}, 0) + 1
    {%- endset -%}
        case when {{ plain }} is not null then
            case when substr({{ plain }}, 1, 1) = '-' then '-' else '' end
            || substr({{ digits }}, 1, {{ point }}) || '.' || substr({{ digits }}, {{ point }} + 1)
        end
{%- endmacro %}


{# How many decimal places a number that is written out needs. #}
{% macro _places(digits) -%}
    length(trim(trailing '0' from {{ tieout._split_part(digits, '.', 2) }}))
{%- endmacro %}
