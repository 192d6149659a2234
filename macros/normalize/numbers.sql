{# Reading numbers. An engine's own cast rounds in silence and takes 1_000 or 0x10, so text is first
   made plain (a sign, digits, a point, an exponent) and cast only if every digit will be kept. #}

{% macro _number_reading(column, mark) %}
    {% set type = column.type %}
    {% set text, direct = tieout._step(column, 'text'), tieout._step(column, 'direct') %}
    {% set rest, plain = tieout._step(column, 'rest'), tieout._step(column, 'plain') %}
    {% set exponent = tieout._minor_exponent(column) %}
    {% set signed = tieout._step(column, 'signed') if column.negative else rest %}
    {% set steps = {'plain': tieout._plain_number(signed, mark, exponent, depth=2, takes_codes=true)} %}
    {% do steps.update({'signed': tieout._when(rest ~ ' is not null', tieout._signed_by_side(rest, column.negative))}
        if column.negative else {}) %}
    {% if not tieout._is_number(column.get('input') or tieout._type('text')) %}
        {% do steps.update({'currency': tieout._when(plain ~ ' is not null', tieout._currency_in(signed))}) %}
    {% endif %}
    {% set problems = [] %}
    {% if type.family == 'float' %}
        {% set words = '(?:[-+]?inf(?:inity)?|nan)' %}
        {% set word = tieout._case([('lower(' ~ rest ~ ") = 'nan'", "'NaN'"), (rest ~ " like '-%'", "'-Infinity'")],
            "'Infinity'", none) %}
        {% set is_exact = tieout._float_keeps(plain, type) %}
        {% set branches = [
            (is_exact ~ ' and ' ~ tieout._float_in_range(plain, type), tieout._try_cast(plain, type)),
            (tieout._matches('lower(' ~ rest ~ ')', words), tieout._cast(word, type)),
        ] %}
    {% else %}
        {% set digits = tieout._step(column, 'digits') %}
        {% do steps.update({'digits': tieout._written_out(plain)}) %}
        {% set is_exact = tieout._places(digits) ~ ' <= ' ~ type.scale %}
        {% set branches = [(is_exact,
            tieout._try_cast(digits if type.scale else tieout._split_part(digits, '.', 1), type))] %}
    {% endif %}
    {% if exponent is none %}
        {% set regex, value = tieout._quick_number(text, type, mark) %}
        {% do steps.update({'direct': tieout._when(tieout._matches(text, regex), value)}) %}
        {% set branches = [(rest ~ ' is null', direct)] + branches %}
    {% elif column.currency %}
        {% do problems.append((exponent ~ ' is null', 'unknown_currency',
            'is in minor units of a currency that is missing or not in ISO 4217. Map it to its code.')) %}
    {% endif %}

    {# The mark is to blame only where all that surrounds the digits could be read. #}
    {% set trimming = '(?:[+()' ~ tieout._spaces() ~ tieout._dashes() ~ ']|' ~ tieout._currency_sign()
        ~ '|[A-Z]{3})*' %}
    {% set figures = "[0-9.,'’" ~ tieout._spaces() ~ ']*' %}
    {% set could_be = plain ~ ' is null and ' ~ tieout._matches(signed, trimming ~ figures ~ '[.,]\\d' ~ figures
        ~ '(?:[eE][-+]?\\d+)?' ~ trimming) ~ ' and not ' ~ tieout._has_unknown_code(signed) ~ ' and '
        ~ tieout._matches(tieout._plus_and_minus(signed), '(?:[(][)]|[+' ~ tieout._dashes() ~ '])?') %}
    {% if not column.negative %}
        {% do problems.append((tieout._matches(rest, '.*\\d.*') ~ ' and '
            ~ tieout._signed_by_side(rest, 'DR') ~ ' <> ' ~ rest, 'not_a_number',
            "is marked as a debit or a credit. Say which is negative: set negative to 'DR' or 'CR'.")) %}
    {% endif %}
    {% do problems.extend([
        (could_be, 'unclear_decimal_mark', "is no number with the decimal_mark '" ~ mark ~ "'. Check decimal_mark."
            if mark else "cannot be read until decimal_mark is set to '.' or ','."),
        (plain ~ ' is null', 'not_a_number', 'is not a number. If it stands for no value, add it to null_if.'),
        (is_exact, 'out_of_range', 'is out of the range of ' ~ type.name ~ '. Give the column a wider type.'),
        ('true', 'too_precise', 'is finer than ' ~ type.name ~ '. Give the column a type with more decimal places.'),
    ]) %}
    {# On PostgreSQL a `case` would forget the precision and scale. #}
    {% set value = tieout._cast(tieout._case(branches), type) if type.family == 'decimal' else tieout._case(branches) %}
    {{ return({'steps': steps, 'value': value, 'problems': problems}) }}
{% endmacro %}


{# The pattern of the numbers that a cast reads exactly or not at all, and that cast. #}
{% macro _quick_number(text, type, mark) %}
    {% set regex = {'double': '-?\\d{1,8}(?:\\.\\d{1,7})?', 'float': '-?\\d{1,6}'}.get(type.name)
        or '-?\\d{1,38}' ~ ('(?:\\.\\d{1,' ~ type.scale ~ '})?' if type.scale else '') %}
    {{ return((regex | replace('\\.', ','), tieout._try_cast('replace(' ~ text ~ ", ',', '.')", type)) if mark == ','
        else (regex, tieout._try_cast(text, type))) }}
{% endmacro %}


{# A number as people write it, made plain; NULL if the text is none. With no mark, a point is the
   decimal mark and 1,234 is no number, as its comma could be either. #}
{% macro _plain_number(text, mark, minor_exponent, depth=none, takes_codes=false) %}
    {% set point, comma = ('\\.', ',') if mark != ',' else (',', '\\.') %}
    {% set space = '[' ~ tieout._spaces() ~ ']' %}
    {% set fraction = '(?:' ~ point ~ '\\d*)' %}
    {% set thousands = '[1-9]\\d{0,2}(?:' ~ comma ~ '\\d{3})' %}
    {% set digits = '(?:' ~ [
        '\\d+' ~ fraction ~ '?',
        point ~ '\\d+',
        thousands ~ '+' ~ fraction ~ '?' if mark else thousands ~ '(?:(?:,\\d{3})+' ~ fraction ~ '?|' ~ fraction ~ ')',
        '[1-9]\\d?(?:' ~ comma ~ '\\d\\d)+' ~ comma ~ '\\d{3}' ~ fraction ~ '?',
        "[1-9]\\d{0,2}(?:(?:" ~ space ~ "|['’])\\d{3})+" ~ fraction ~ '?',
    ] | join('|') ~ ')' %}
    {% set currency = '(?:' ~ tieout._currency_sign() ~ '|[A-Z]{3})' if takes_codes else tieout._currency_sign() %}
    {% set gap, dashes = space ~ '*', tieout._dashes() %}
    {% set dressed = '(?:' ~ currency ~ gap ~ ')?(?:[+(' ~ dashes ~ ']' ~ gap ~ '(?:' ~ currency ~ gap ~ ')?)?' ~ digits
        ~ '(?:' ~ gap ~ currency ~ ')?(?:' ~ gap ~ '[+)' ~ dashes ~ '](?:' ~ gap ~ currency ~ ')?)?' %}
    {% set signs = tieout._plus_and_minus(text) %}
    {% set bare = tieout._replace_all(text, '[^0-9' ~ (mark or '.') ~ ']') %}
    {% set signed = tieout._case([(signs ~ " in ('', '+')", "''"),
        (tieout._matches(signs, '[(][)]|[' ~ dashes ~ ']'), "'-'")], depth=none) %}
    {# Most cells were read directly and are NULL here, which spares them the other branches. #}
    {% set branches = [(text ~ ' is null or length(' ~ text ~ ') > 400', 'null')] %}
    {% if minor_exponent is none %}
        {% do branches.append((tieout._matches(text, '[-+]?(?:\\d+' ~ fraction ~ '?|' ~ point
            ~ '\\d+)(?:[eE][-+]?\\d{1,3})?'), 'replace(' ~ text ~ ", ',', '.')")) %}
    {% endif %}
    {% do branches.extend([(tieout._has_unknown_code(text), 'null')] if takes_codes else []) %}
    {% set shift = '' if minor_exponent is none else " || 'e-' || " ~ minor_exponent %}
    {% do branches.append((tieout._matches(text, dressed), signed ~ ' || replace(' ~ bare ~ ", ',', '.')" ~ shift)) %}
    {{ return(tieout._case(branches, depth=depth)) }}
{% endmacro %}


{% macro _plus_and_minus(text) %}
    {{ return(tieout._replace_all(text, '[^+()' ~ tieout._dashes() ~ ']')) }}
{% endmacro %}


{# These two go inside a regular expression's brackets, the dashes last. #}
{% macro _spaces() %}
    {{ return(' \\x{00A0}\\x{202F}\\x{2009}') }}
{% endmacro %}


{% macro _dashes() %}
    {{ return('\\x{2010}-\\x{2015}\\x{2212}\\x{FE63}\\x{FF0D}-') }}
{% endmacro %}


{# DR and CR made a minus and a plus, so that -8.50 DR has two signs and is no number. The DR of IDR stays. #}
{% macro _signed_by_side(text, negative) %}
    {% set state = namespace(text=text) %}
    {% for side, word in [('DR', '[Dd][RrBb]'), ('CR', '[Cc][Rr]')] %}
        {% set sign = '-' if side == negative else '+' %}
        {% set after = tieout._replace_all(state.text, '([^A-Za-z])(?:' ~ word ~ '\\.?|' ~ side[0] ~ ')$',
            '\\1' ~ sign) %}
        {% set state.text = tieout._replace_all(after, '^' ~ word ~ '(?:\\.[' ~ tieout._spaces() ~ ']|([^A-Za-z.]))',
            sign ~ '\\1') %}
    {% endfor %}
    {{ return(state.text) }}
{% endmacro %}


{# A plain number with its exponent written out. DuckDB's own cast loses 1050e-2. #}
{% macro _written_out(plain) %}
    {% set mantissa = tieout._split_part('lower(' ~ plain ~ ')', 'e', 1) %}
    {% set exponent = 'coalesce(cast(nullif(' ~ tieout._split_part('lower(' ~ plain ~ ')', 'e', 2)
        ~ ", '') as integer), 0)" %}
    {% set digits = "rpad('', greatest(-" ~ exponent ~ ", 0) + 1, '0') || translate(" ~ mantissa
        ~ ", '+-.', '') || rpad('', greatest(" ~ exponent ~ ", 0), '0')" %}
    {% set point = 'length(translate(' ~ tieout._split_part(mantissa, '.', 1) ~ ", '+-', '')) + greatest("
        ~ exponent ~ ', 0) + 1' %}
    {% set sign = tieout._case([('substr(' ~ plain ~ ", 1, 1) = '-'", "'-'")], "''", none) %}
    {{ return(tieout._when(plain ~ ' is not null',
        sign ~ ' || substr(' ~ digits ~ ', 1, ' ~ point ~ ") || '.' || substr(" ~ digits ~ ', ' ~ point ~ ' + 1)')) }}
{% endmacro %}


{# How many decimal places a number that is written out needs. #}
{% macro _places(digits) %}
    {{ return("length(trim(trailing '0' from " ~ tieout._split_part(digits, '.', 2) ~ '))') }}
{% endmacro %}


{# Two different texts must not become one float. Up to 15 digits they cannot (6 in a `float`); past
   that, the text must be the float's own, so 9007199254740993 is no double. The 17 digits in which
   C prints a fraction, as in 0.10000000000000001, are taken on trust. #}
{% macro _float_keeps(plain, type) %}
    {% set digits = tieout._significant_digits(plain) %}
    {% set branches = [('length(' ~ digits ~ ') <= ' ~ (15 if type.name == 'double' else 6), 'true')] %}
    {% if type.name == 'double' %}
        {% do branches.append(('length(' ~ digits ~ ') = 17 and abs(' ~ tieout._try_cast(plain, type) ~ ') < 1e12',
            'true')) %}
    {% endif %}
    {{ return(tieout._case(branches, digits ~ ' = '
        ~ tieout._significant_digits(tieout._plain_text(tieout._try_cast(plain, type), type)), none)) }}
{% endmacro %}


{# An engine's cast gives infinity for what is too large, and zero for what is too small. #}
{% macro _float_in_range(plain, type) %}
    {% set bounds = '1e-307 and 1.7976931348623157e308' if type.name == 'double' else '1e-37 and 3.4028235e38' %}
    {{ return('(' ~ tieout._significant_digits(plain) ~ " = '' or abs(" ~ tieout._try_cast(plain, type)
        ~ ') between ' ~ bounds ~ ')') }}
{% endmacro %}


{% macro _significant_digits(plain) %}
    {{ return("trim(both '0' from translate(" ~ tieout._split_part('lower(' ~ plain ~ ')', 'e', 1) ~ ", '+-.', ''))") }}
{% endmacro %}
