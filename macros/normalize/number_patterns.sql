{# The grammar of amounts. tests/cases/amounts.yml holds it, and the readers' in Python, to the same cases. #}

{# A number as people write it, made plain; NULL if the text is none. With no mark, a point is the
   decimal mark and 1,234 is no number, as its comma could be either. #}
{% macro _plain_number(text, mark, minor_exponent, takes_codes=false) %}
    {% set point, comma = (',', '\\.') if mark == ',' else ('\\.', ',') %}
    {% set space, dashes = '[' ~ tieout._spaces() ~ ']', tieout._dashes() %}
    {% set fraction %} (?: {{ point }} \d* ) {% endset %}
    {% set currency %} (?: {{ tieout._currency_sign() }} {{ '| [A-Z]{3}' if takes_codes }} ) {% endset %}
    {% set bare %} \d+ {{ fraction }}? | {{ point }} \d+ {% endset %}
    {% set scientific %} [-+]? (?: {{ bare }} ) (?: [eE] [-+]? \d{1,3} )? {% endset %}
    {% set dressed %}
        (?: {{ currency }} {{ space }}* )?
        (?: [+({{ dashes }}] {{ space }}* (?: {{ currency }} {{ space }}* )? )?
        (?:
            {{ bare }}
        {% if mark %}
            | [1-9]\d{0,2} (?: {{ comma }} \d{3} )+ {{ fraction }}?  {# 1,234 #}
        {% else %}
            | [1-9]\d{0,2} (?: , \d{3} ) (?: (?: , \d{3} )+ {{ fraction }}? | {{ fraction }} )  {# 1,234,567  1,234.5 #}
        {% endif %}
            | [1-9]\d? (?: {{ comma }} \d\d )+ {{ comma }} \d{3} {{ fraction }}?  {# 12,34,567 #}
            | [1-9]\d{0,2} (?: (?: {{ space }} | ['’] ) \d{3} )+ {{ fraction }}?  {# 1 234  1'234 #}
        )
        (?: {{ space }}* {{ currency }} )?
        (?: {{ space }}* [+){{ dashes }}] (?: {{ space }}* {{ currency }} )? )?
    {% endset %}

    {% set signs, digits = tieout._plus_and_minus(text), tieout._replace_all(text, '[^0-9' ~ (mark or '.') ~ ']') %}
    {# Most cells were read directly and are NULL here, which spares them the other branches. #}
    {% set plain -%}
        case
            when {{ text }} is null or length({{ text }}) > 400 then null
            {%- if not minor_exponent %}
            when {{ tieout._fits(text, scientific) }} then replace({{ text }}, ',', '.')
            {%- endif %}
            {%- if takes_codes %}
            when {{ tieout._has_unknown_code(text) }} then null
            {%- endif %}
            when {{ tieout._fits(text, dressed) }} then case
                when {{ signs }} in ('', '+') then ''
                when {{ tieout._matches(signs, '[(][)]|[' ~ dashes ~ ']') }} then '-'
            end || replace({{ digits }}, ',', '.'){{ " || 'e-' || " ~ minor_exponent if minor_exponent }}
        end
    {%- endset %}
    {{ return(plain) }}
{% endmacro %}


{# The condition that text which is no number may be one with another mark. The mark is to blame only where all that
   surrounds the digits could be read. #}
{% macro _has_other_mark(text) %}
    {% set spaces, dashes = tieout._spaces(), tieout._dashes() %}
    {% set dress %} (?: [+(){{ spaces }}{{ dashes }}] | {{ tieout._currency_sign() }} | [A-Z]{3} )* {% endset %}
    {% set figures %} [0-9.,'’{{ spaces }}]* {% endset %}
    {% set marked %} {{ dress }} {{ figures }} [.,] \d {{ figures }} (?: [eE] [-+]? \d+ )? {{ dress }} {% endset %}
    {{ return(tieout._fits(text, marked) ~ ' and not ' ~ tieout._has_unknown_code(text) ~ ' and '
        ~ tieout._matches(tieout._plus_and_minus(text), '(?:[(][)]|[+' ~ dashes ~ '])?')) }}
{% endmacro %}


{# The condition that a cast reads the text exactly or not at all, and that cast. #}
{% macro _quick_number(text, type, mark) %}
    {% set whole, places = {'double': (8, 7), 'float': (6, 0)}.get(type.name, (38, type.scale)) %}
    {% set fraction = '(?:' ~ (',' if mark == ',' else '\\.') ~ '\\d{1,' ~ places ~ '})?' if places else '' %}
    {{ return((tieout._matches(text, '-?\\d{1,' ~ whole ~ '}' ~ fraction),
        tieout._try_cast('replace(' ~ text ~ ", ',', '.')" if mark == ',' else text, type))) }}
{% endmacro %}


{# DR and CR made a minus and a plus, so that -8.50 DR has two signs and is no number. The DR of IDR stays. #}
{% macro _signed_by_side(text, negative) %}
    {% set state = namespace(text=text) %}
    {% for side, word in [('DR', '[Dd][RrBb]'), ('CR', '[Cc][Rr]')] %}
        {% set sign = '-' if side == negative else '+' %}
        {% set after = '([^A-Za-z])(?:' ~ word ~ '\\.?|' ~ side[0] ~ ')$' %}
        {% set before = '^' ~ word ~ '(?:\\.[' ~ tieout._spaces() ~ ']|([^A-Za-z.]))' %}
        {% set state.text = tieout._replace_all(state.text, after, '\\1' ~ sign) %}
        {% set state.text = tieout._replace_all(state.text, before, sign ~ '\\1') %}
    {% endfor %}
    {{ return(state.text) }}
{% endmacro %}


{# `_matches`, for a pattern whose white space is only for the eye. #}
{% macro _fits(text, pattern) %}
    {{ return(tieout._matches(text, pattern.split() | join)) }}
{% endmacro %}


{% macro _plus_and_minus(text) %}
    {{ return(tieout._replace_all(text, '[^+()' ~ tieout._dashes() ~ ']')) }}
{% endmacro %}


{# These two go inside a regular expression's brackets, the dashes last. #}
{% macro _spaces() %}\x{0020}\x{00A0}\x{202F}\x{2009}{% endmacro %}

{% macro _dashes() %}\x{2010}-\x{2015}\x{2212}\x{FE63}\x{FF0D}-{% endmacro %}
