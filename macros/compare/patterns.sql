{# Names the kind of a difference. A pattern is a hint at the cause: it never decides an outcome.
   It works on the values' text, so that an untyped '10.00' against '-10.00' is a `sign` too. #}

{# The patterns that tell nothing about the values, and so are fit for a sensitive field. #}
{% macro _text_patterns(left, right) %}
    {% set space = '[ \\t\\n\\r\\f\\x{00A0}\\x{2000}-\\x{200D}\\x{202F}\\x{3000}\\x{FEFF}]' %}
    {% set bare = [] %}
    {% for text in (left, right) %}
        {% do bare.append(tieout._replace_all(tieout._exact(text, tieout._type('text')), space)) %}
    {% endfor %}
    {{ return([
        (left ~ ' is null or ' ~ right ~ ' is null', "'null'"),
        (bare | join(' = '), "'whitespace'"),
        (tieout._lower(bare[0]) ~ ' = ' ~ tieout._lower(bare[1]), "'case'"),
    ]) }}
{% endmacro %}


{# Each value read as a number and as a time, where it can be. Ends in the CTE `clues`. #}
{% macro _pattern_clues(differences) %}
    {%- set texts, digits, clues = [], [], [] -%}
    {%- set number_type = tieout._decimal(33, 18) -%}
    {%- set clock = tieout._iso_date() ~ '(?:[ T]' ~ tieout._iso_time() ~ ')?' -%}
    {%- for side in ('left', 'right') -%}
        {%- set value, plain, time = side ~ '_value', '_' ~ side ~ '_plain', '_' ~ side ~ '_time' -%}
        {%- do texts.append(tieout._case([
            ("_family in ('integer', 'decimal', 'float')", tieout._when(tieout._matches(value, '[-+0-9.e]+'), value)),
            ("_family = 'text'", 'coalesce(' ~ tieout._plain_number(value, '.', none) ~ ', '
                ~ tieout._plain_number(value, ',', none) ~ ')'),
        ]) ~ ' as ' ~ plain) -%}
        {%- do texts.append(tieout._case([(
            "_family in ('text', 'date', 'timestamp', 'timestamptz') and "
                ~ tieout._matches(value, clock ~ '(?:Z|\\+00)?'),
            'replace(' ~ tieout._replace_all(value, '(?:Z|\\+00)$') ~ ", 'T', ' ')"
        )]) ~ ' as ' ~ time) -%}
        {%- set written_out = '_' ~ side ~ '_digits' -%}
        {%- do digits.append(tieout._case([(tieout._matches(plain, '-?\\d+(?:\\.\\d+)?'), plain)],
            tieout._written_out(plain)) ~ ' as ' ~ written_out) -%}
        {%- do clues.append(tieout._when(tieout._places(written_out) ~ ' <= 18',
            tieout._try_cast(written_out, number_type)) ~ ' as _' ~ side ~ '_number') -%}
        {%- do clues.append(tieout._places(written_out) ~ ' as _' ~ side ~ '_places') -%}
        {%- do clues.append(tieout._seconds(tieout._try_cast(time, tieout._type('timestamp')),
            tieout._type('timestamp')) ~ ' as _' ~ side ~ '_seconds') -%}
    {%- endfor -%}
readings {{ tieout._stepwise() }} (
    select
        {{ tieout._list(['*'] + texts) }}
    from {{ differences }}
),

spelt_out {{ tieout._stepwise() }} (
    select
        {{ tieout._list(['*'] + digits) }}
    from readings
),

clues {{ tieout._stepwise() }} (
    select
        {{ tieout._list(['*'] + clues) }}
    from spelt_out
)
{%- endmacro %}


{% macro _pattern() %}
    {% set text_patterns = [] %}
    {% for condition, pattern in tieout._text_patterns('left_value', 'right_value') %}
        {% do text_patterns.append((condition if loop.first
            else "_family in ('text', 'json') and " ~ condition, pattern)) %}
    {% endfor %}
    {{ return(tieout._case(
        [('_masked_pattern is not null', '_masked_pattern')] + text_patterns + tieout._time_patterns()
            + tieout._number_patterns()
            + [
            ("_family not in ('date', 'timestamp', 'timestamptz') and " ~ tieout._digits_transposed(),
                "'transposed_digits'"),
            ("_family = 'text' and " ~ tieout._one_starts_other('left_value', 'right_value'), "'truncated'"),
        ], "'other'", 1
    )) }}
{% endmacro %}


{% macro _time_patterns() %}
    {% set gap = 'abs(_left_seconds - _right_seconds)' %}
    {% set day_first = '^(\\d\\d?)([/.-])(\\d\\d?)([/.-]\\d\\d)' %}
    {% set cut = [] %}
    {% for time in ('_left_time', '_right_time') %}
        {% do cut.append(tieout._replace_all(time, '(?: 00:00)?:00$')) %}
    {% endfor %}
    {{ return([
        (tieout._replace_all('_left_time', '^(\\d{4})-(\\d\\d)-(\\d\\d)', '\\1-\\3-\\2') ~ ' = _right_time and '
            ~ gap ~ ' > 0', "'day_month_swap'"),
        ("_family = 'text' and " ~ tieout._replace_all('left_value', day_first, '\\3\\2\\1\\4') ~ ' = right_value',
            "'day_month_swap'"),
        (gap ~ ' between 3600 and 50400 and (' ~ gap ~ ' % 1800 = 0 or ' ~ gap ~ ' in (20700, 45900))', "'time_zone'"),
        (gap ~ ' > 0 and ' ~ tieout._one_starts_other(cut[0], cut[1]), "'truncated'"),
        (gap ~ ' > 0 and ' ~ gap ~ ' <= 0.5 and (_left_seconds % 1 = 0 or _right_seconds % 1 = 0)', "'rounding'"),
        (gap ~ ' is not null', "'other'"),
    ]) }}
{% endmacro %}


{% macro _number_patterns() %}
    {% set gap = 'abs(_left_number - _right_number)' %}
    {% set coarser = 'least(_left_places, _right_places, 18)' %}
    {% set unit = tieout._cast("'1e-' || " ~ tieout._cast(coarser, 'text'), tieout._decimal(33, 18)) %}
    {% set multiples = [] %}
    {% for one, other in [('_left_number', '_right_number'), ('_right_number', '_left_number')] %}
        {% do multiples.append(one ~ ' in (' ~ tieout._each(other ~ ' * @', ['10', '100', '1000']) | join(', ')
            ~ ')') %}
    {% endfor %}
    {% set is_finer = '_left_places <> _right_places' %}
    {% set is_unlike = tieout._currency_in('left_value') ~ ' <> ' ~ tieout._currency_in('right_value') %}
    {{ return([
        (gap ~ " = 0 and _family = 'text'", tieout._case([(is_unlike, "'other'")], "'number_format'", none)),
        (gap ~ ' > 0 and _left_number = -_right_number', "'sign'"),
        ("'-' || _left_plain = _right_plain or '-' || _right_plain = _left_plain", "'sign'"),
        (gap ~ ' > 0 and (' ~ multiples | join(' or ') ~ ')', "'scale'"),
        (is_finer ~ ' and ' ~ gap ~ ' * 2 <= ' ~ unit, "'rounding'"),
        (coarser ~ ' >= 2 and ' ~ gap ~ ' = ' ~ unit, "'rounding'"),
        (is_finer ~ ' and ' ~ gap ~ ' < ' ~ unit
            ~ ' and (_left_places < _right_places) = (abs(_left_number) < abs(_right_number))'
            ~ ' and sign(_left_number) * sign(_right_number) >= 0', "'truncated'"),
    ]) }}
{% endmacro %}


{# Swapping two neighbouring digits keeps each digit's count, and moves the number they spell by a
   multiple of 9 up to 81, times a power of ten. #}
{% macro _digits_transposed(values=['left_value', 'right_value']) %}
    {% set numbers, same_counts = [], [] %}
    {% for value in values %}
        {% do numbers.append(tieout._cast(tieout._replace_all(value, '[^0-9]'), tieout._decimal(37, 0))) %}
    {% endfor %}
    {% for digit in range(10) %}
        {% do same_counts.append(tieout._each("length(replace(@, '" ~ digit ~ "', ''))", values) | join(' = ')) %}
    {% endfor %}
    {% set same_shape = tieout._each("translate(@, '123456789', '000000000')", values) | join(' = ') %}
    {% set gap = tieout._cast('abs(' ~ numbers | join(' - ') ~ ')', 'text') %}
    {{ return(tieout._when(
        same_counts | join(' and ') ~ ' and ' ~ same_shape ~ ' and '
            ~ tieout._matches(values[0], '[^0-9]*(?:\\d[^0-9]*){2,37}'),
        tieout._matches(gap, '(?:9|18|27|36|45|54|63|72|81)0*')
    )) }}
{% endmacro %}


{% macro _one_starts_other(one, other) %}
    {% set shorter = 'least(length(' ~ one ~ '), length(' ~ other ~ '))' %}
    {{ return(shorter ~ ' > 0 and substr(' ~ one ~ ', 1, ' ~ shorter ~ ') = substr(' ~ other ~ ', 1, ' ~ shorter
        ~ ')') }}
{% endmacro %}
