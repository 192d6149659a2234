{# Names the kind of a difference. A pattern is a hint at the cause: it never decides an outcome.
   It works on the values' text, so that an untyped '10.00' against '-10.00' is a `sign` too. #}

{# The patterns that tell nothing about the values, and so are fit for a sensitive field. #}
{% macro _text_patterns(left, right) %}
    {% set space = '[ \\t\\n\\r\\f\\x{00A0}\\x{2000}-\\x{200D}\\x{202F}\\x{3000}\\x{FEFF}]' %}
    {% set bare = tieout._map(tieout._replace_all, tieout._map(tieout._exact_text, [left, right]), space) %}
    {{ return([
        (left ~ ' is null or ' ~ right ~ ' is null', "'null'"),
        (bare | join(' = '), "'whitespace'"),
        (tieout._map(tieout._lower, bare) | join(' = '), "'case'"),
    ]) }}
{% endmacro %}


{# Each value of the CTE `differences` read as a number and as a time, where it can be. Ends in the CTE `clues`. #}
{% macro _pattern_clues() %}
    {%- set iso = tieout._iso_date() ~ '(?:[ T]' ~ tieout._iso_time() ~ ')?(?:Z|\\+00)?' -%}
    {%- set clock = tieout._type('timestamp') -%}
readings {{ tieout._stepwise() }} (
    select
        *
    {%- for side, value in [('left', 'left_value'), ('right', 'right_value')] %},
        case
            when _family in ('integer', 'decimal', 'float')
                then {{ tieout._when(tieout._matches(value, '[-+0-9.e]+'), value) }}
            when _family = 'text'
                then {{ tieout._first_of([tieout._plain_number(value, '.', none),
                    tieout._plain_number(value, ',', none)]) }}
        end as _{{ side }}_plain,
        case
            when _family in ('text', 'date', 'timestamp', 'timestamptz') and {{ tieout._matches(value, iso) }}
                then replace({{ tieout._replace_all(value, '(?:Z|\\+00)$') }}, 'T', ' ')
        end as _{{ side }}_time
    {%- endfor %}
    from differences
),

spelt_out {{ tieout._stepwise() }} (
    select
        *
    {%- for side, plain in [('left', '_left_plain'), ('right', '_right_plain')] %},
        case
            when {{ tieout._matches(plain, '-?\\d+(?:\\.\\d+)?') }} then {{ plain }}
            else {{ tieout._written_out(plain) }}
        end as _{{ side }}_digits
    {%- endfor %}
    from readings
),

clues {{ tieout._stepwise() }} (
    select
        *
    {%- for side, digits in [('left', '_left_digits'), ('right', '_right_digits')] %},
        {{ tieout._when(tieout._places(digits) ~ ' <= 18', tieout._try_cast(digits, tieout._decimal(33, 18)))
            }} as _{{ side }}_number,
        {{ tieout._places(digits) }} as _{{ side }}_places,
        {{ tieout._seconds(tieout._try_cast('_' ~ side ~ '_time', clock), clock) }} as _{{ side }}_seconds
    {%- endfor %}
    from spelt_out
)
{%- endmacro %}


{% macro _pattern() %}
    {%- set seconds, gap = 'abs(_left_seconds - _right_seconds)', 'abs(_left_number - _right_number)' -%}
    {%- set iso_swapped = tieout._replace_all('_left_time', '^(\\d{4})-(\\d\\d)-(\\d\\d)', '\\1-\\3-\\2') -%}
    {%- set swapped = tieout._replace_all('left_value', '^(\\d\\d?)([/.-])(\\d\\d?)([/.-]\\d\\d)', '\\3\\2\\1\\4') -%}
    {%- set cut = tieout._map(tieout._replace_all, ['_left_time', '_right_time'], '(?: 00:00)?:00$') -%}
    {%- set coarser = 'least(_left_places, _right_places, 18)' -%}
    {%- set unit = tieout._cast("'1e-' || " ~ tieout._to_text(coarser), 'decimal(33,18)') -%}
    case
        when _masked_pattern is not null then _masked_pattern
    {%- for condition, pattern in tieout._text_patterns('left_value', 'right_value') %}
        when {{ "_family in ('text', 'json') and " if not loop.first }}{{ condition }} then {{ pattern }}
    {%- endfor %}
        when {{ iso_swapped }} = _right_time and {{ seconds }} > 0 then 'day_month_swap'
        when _family = 'text' and {{ swapped }} = right_value then 'day_month_swap'
        when {{ seconds }} between 3600 and 50400 and ({{ seconds }} % 1800 = 0 or {{ seconds }} in (20700, 45900))
            then 'time_zone'
        when {{ seconds }} > 0 and {{ tieout._one_starts_other(*cut) }} then 'truncated'
        when {{ seconds }} > 0 and {{ seconds }} <= 0.5 and (_left_seconds % 1 = 0 or _right_seconds % 1 = 0)
            then 'rounding'
        when {{ seconds }} is not null then 'other'
        when {{ gap }} = 0 and _family = 'text'
            then case
                when {{ tieout._currency_in('left_value') }} <> {{ tieout._currency_in('right_value') }} then 'other'
                else 'number_format'
            end
        when {{ gap }} > 0 and _left_number = -_right_number then 'sign'
        when '-' || _left_plain = _right_plain or '-' || _right_plain = _left_plain then 'sign'
        when
            {{ gap }} > 0 and (
                _left_number in (_right_number * 10, _right_number * 100, _right_number * 1000)
                or _right_number in (_left_number * 10, _left_number * 100, _left_number * 1000)
            )
            then 'scale'
        when _left_places <> _right_places and {{ gap }} * 2 <= {{ unit }} then 'rounding'
        when {{ coarser }} >= 2 and {{ gap }} = {{ unit }} then 'rounding'
        when
            _left_places <> _right_places and {{ gap }} < {{ unit }}
            and (_left_places < _right_places) = (abs(_left_number) < abs(_right_number))
            and sign(_left_number) * sign(_right_number) >= 0
            then 'truncated'
        when _family not in ('date', 'timestamp', 'timestamptz') and {{ tieout._digits_transposed() }}
            then 'transposed_digits'
        when _family = 'text' and {{ tieout._one_starts_other('left_value', 'right_value') }} then 'truncated'
        else 'other'
    end
{%- endmacro %}


{# Swapping two neighbouring digits keeps each digit's count, and moves the number they spell by a
   multiple of 9 up to 81, times a power of ten. #}
{% macro _digits_transposed(values=['left_value', 'right_value']) %}
    {% set numbers = tieout._map(tieout._cast, tieout._map(tieout._replace_all, values, '[^0-9]'), 'decimal(37,0)') %}
    {% set alike = [] %}
    {% for digit in range(10) %}
        {% do alike.append(tieout._each("length(replace(@, '" ~ digit ~ "', ''))", values) | join(' = ')) %}
    {% endfor %}
    {% do alike.append(tieout._each("translate(@, '123456789', '000000000')", values) | join(' = ')) %}
    {{ return(tieout._when(
        alike | join(' and ') ~ ' and ' ~ tieout._matches(values[0], '[^0-9]*(?:\\d[^0-9]*){2,37}'),
        tieout._matches(tieout._to_text('abs(' ~ numbers | join(' - ') ~ ')'), '(?:9|18|27|36|45|54|63|72|81)0*')
    )) }}
{% endmacro %}


{% macro _one_starts_other(one, other) %}
    {%- set shorter = 'least(length(' ~ one ~ '), length(' ~ other ~ '))' -%}
{{ shorter }} > 0 and substr({{ one }}, 1, {{ shorter }}) = substr({{ other }}, 1, {{ shorter }})
{%- endmacro %}
