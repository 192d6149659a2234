{# A currency sign or code in a cell, as in $10.00 or 10 EUR.

   A number cannot hold it, so normalize notes it at the end of the row's `_detail`, as `[currency of amount: $]`.
   That column already reaches compare through a user's own models, and it is NULL on rows with no sign. #}

{% macro _currency_sign() %}(?:[A-Z]{0,2}[$]|[€£¥￥₹₩₽₺₪₫₱₴₦฿]|CHF|kr|zł|Kč){% endmacro %}


{# Three capitals that are no currency, as in INV 10. #}
{% macro _has_unknown_code(text) -%}
    {%- set codes = (tieout._iso_currencies().values() | join(' ')).split() | join('|') -%}
    {%- set are_known = tieout._matches(text, '(?:[^A-Z]*(?:' ~ codes ~ '))+[^A-Z]*') -%}
    ({{ tieout._matches(text, '.*[A-Z]{3}.*') }} and not {{ are_known }})
{%- endmacro %}


{# The currency in a number's text, or NULL. A sign that only one currency has becomes its code.
   $, £, ¥ and kr stay as they are, because many share them. #}
{% macro _currency_in(text) -%}
    {%- set letters = tieout._replace_all(text,
        '\\d[eE][-+]?\\d|[0-9.,+()\'’' ~ tieout._spaces() ~ tieout._dashes() ~ ']') -%}
    {%- set written = tieout._replace_all(letters, '^[$£¥]?([A-Z]{3})[$£¥]?$', '\\1') -%}
    case when {{ tieout._matches(text, '.*(?:' ~ tieout._currency_sign() ~ '|[A-Z]{3}).*') }} then case {{ written }}
    {%- for sign, code in {
        '€': 'EUR', '€EUR': 'EUR', 'EUR€': 'EUR', '₹': 'INR', '₩': 'KRW', '₽': 'RUB', '₺': 'TRY', '₪': 'ILS',
        '₫': 'VND', '₱': 'PHP', '₴': 'UAH', '₦': 'NGN', '฿': 'THB', 'zł': 'PLN', 'Kč': 'CZK', 'US$': 'USD',
        'CA$': 'CAD', 'A$': 'AUD', 'AU$': 'AUD', 'NZ$': 'NZD', 'HK$': 'HKD', 'MX$': 'MXN', 'R$': 'BRL', '￥': '¥',
    }.items() %} when {{ tieout._literal(sign) }} then {{ tieout._literal(code) }}
    {%- endfor %} else {{ written }} end end
{%- endmacro %}


{% macro _currency_note_start(name=none) %}[currency of {{ name | lower ~ ': ' if name is not none }}{% endmacro %}


{# The notes on a row of normalize's columns. #}
{% macro _currency_notes(columns) %}
    {% set signs, notes = {}, [] %}
    {% for column in columns | rejectattr('sql') | list + columns | selectattr('sql') | list %}
        {% set found = [tieout._step(column, 'currency')] if column.reading.steps.currency else [] %}
        {# The column that minor_units reads is not compared unless the model has it too. #}
        {% do found.append(tieout._row_currency(column))
            if column.currency and not tieout._find_column(columns, column.currency) %}
        {# A sum or a difference is in the currency of its terms. A product may be a conversion. #}
        {% for name, sign in signs.items() if column.sql and tieout._mentions(column.sql, name)
            and not modules.re.search('[*/]', column.sql) %}
            {% do found.append(sign) %}
        {% endfor %}
        {% if found %}
            {% set sign = tieout._first_of(found) %}
            {% do signs.update({column.name: sign}) %}
            {% do notes.append(tieout._literal(tieout._currency_note_start(column.name)) ~ ' || ' ~ sign ~ " || ']'") %}
        {% endif %}
    {% endfor %}
    {{ return(tieout._when(tieout._first_of(signs.values() | list) ~ ' is not null', tieout._joined_detail(notes))
        if signs else tieout._null_text()) }}
{% endmacro %}


{# The texts that are not NULL, as one detail. #}
{% macro _joined_detail(texts) %}
    {{ return(texts[0] if texts | length == 1 else "nullif(concat_ws(' ', " ~ texts | join(', ') ~ "), '')") }}
{% endmacro %}


{# The currency that a detail notes for this column, or NULL. #}
{% macro _noted_currency(name, detail) -%}
    nullif({{ tieout._split_part(tieout._split_part(detail, tieout._currency_note_start(name), 2), ']', 1) }}, '')
{%- endmacro %}


{% macro _without_currency_notes(detail) -%}
    nullif(rtrim({{ tieout._split_part(detail, tieout._currency_note_start(), 1) }}), '')
{%- endmacro %}


{% macro _only_currency_notes(detail) -%}
    {%- set start %}position({{ tieout._literal(tieout._currency_note_start()) }} in {{ detail }}){% endset -%}
    case when {{ start }} > 0 then substr({{ detail }}, {{ start }}) end
{%- endmacro %}


{# True where two details give this column unlike currencies. An amount with no sign meets any. #}
{% macro _unlike_currencies(name, one, other) -%}
    {{ tieout._noted_currency(name, one) }} <> {{ tieout._noted_currency(name, other) }}
{%- endmacro %}
