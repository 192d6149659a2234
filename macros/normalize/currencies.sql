{# minor_units is a number of places, a currency's code, or the column that holds each row's code. A processor's name
   before a code or a column, as in 'stripe:ccy', counts places as that processor does. #}
{% macro _resolve_minor_units(columns, available) %}
    {% for column in columns if column.minor_units is not none %}
        {% set holders = columns | selectattr('minor_units', 'none') | list + available %}
        {% set processor, units = tieout._minor_units_parts(column.minor_units, tieout._names_of(holders)) %}
        {% set holder, place = units is string and tieout._find_column(holders, units), column.place ~ '.minor_units' %}
        {% if holder %}
            {% do tieout._expect(not holder.sql or column.sql, place, units, 'a column that is read, not computed') %}
            {% do column.update(currency=holder.name, processor=processor) %}
        {% elif not (units is integer and 0 <= units <= 18) %}
            {% for places, codes in tieout._currencies(processor).items() if units | upper in codes.split() %}
                {% do column.update(minor_units=places) %}
            {% else %}
                {% do tieout._expect(false, place, column.minor_units, "a number of places such as 2, a code such as "
                    ~ "'JPY', or the name of the currency's column, as in 'ccy' or 'stripe:ccy'") %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The processor, if any, and the places, code or column. `names` are the columns, which come before a processor. #}
{% macro _minor_units_parts(units, names) %}
    {% if units is not string or units | lower in names | map('lower') %}
        {{ return([none, 'currency' if units is true else units]) }}
    {% endif %}
    {% set processor, _, rest = units.partition(':') %}
    {{ return([processor | lower, rest | trim or 'currency'] if processor | lower in tieout._processor_places()
        else [none, units]) }}
{% endmacro %}


{# The number of places to shift by, as SQL text; false for a column in major units. #}
{% macro _minor_exponent(column) -%}
    {%- do return(column.minor_units is not none and "'" ~ column.minor_units ~ "'") if not column.currency -%}
    case {% for places, codes in tieout._currencies(column.processor).items() -%}
        when {{ tieout._matches(tieout._row_currency(column), codes.split() | join('|')) }} then '{{ places }}'
    {% endfor %}end
{%- endmacro %}


{% macro _row_currency(column) -%}
    upper({{ tieout._trim(tieout._to_text(tieout._identifier(column.currency))) }})
{%- endmacro %}


{# Where a processor's API departs from ISO 4217, which has no CNH. #}
{% macro _processor_places() %}
    {{ return({'stripe': {'ISK': 2, 'MGA': 0, 'UGX': 2},
        'adyen': {'CLP': 2, 'CNH': 2, 'CVE': 0, 'IDR': 0, 'ISK': 2}}) }}
{% endmacro %}


{# Codes by exponent, as ISO 4217 or a processor has them. #}
{% macro _currencies(processor=none) %}
    {% set own, table = tieout._processor_places().get(processor, {}), {} %}
    {% for places, codes in tieout._iso_currencies().items() %}
        {% set moved = own.items() | selectattr(1, '==', places) | map('first') | list %}
        {% do table.update({places: (codes.split() | reject('in', own) | list + moved) | join(' ')}) %}
    {% endfor %}
    {{ return(table) }}
{% endmacro %}


{# With those withdrawn since 2015. #}
{% macro _iso_currencies() %}
    {{ return({
        2: 'AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE
            CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD
            HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP
            MRO MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD
            SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STD STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU
            UZS VED VEF VES WST XCD XCG YER ZAR ZMW ZWG ZWL',
        0: 'BIF BYR CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
        3: 'BHD IQD JOD KWD LYD OMR TND',
        4: 'CLF UYW',
    }) }}
{% endmacro %}
