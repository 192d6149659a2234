{# minor_units is a number of places, a currency's code, or the column that holds each row's code. #}
{% macro _resolve_minor_units(columns, available) %}
    {% for column in columns if column.minor_units is not none %}
        {% set units = 'currency' if column.minor_units is true else column.minor_units %}
        {% set holder = tieout._find_column(columns | selectattr('minor_units', 'none') | list + available, units)
            if units is string else none %}
        {% if holder %}
            {% do tieout._expect(not holder.sql or column.sql, column.place ~ '.minor_units', units,
                'a column that is read, not computed') %}
            {% do column.update({'currency': holder.name}) %}
        {% else %}
            {% set places = [units] if units is integer and 0 <= units <= 18 else [] %}
            {% for exponent, codes in tieout._currencies().items() if units is string and units | upper in codes.split() %}
                {% do places.append(exponent) %}
            {% endfor %}
            {% do tieout._expect(places, column.place ~ '.minor_units', column.minor_units,
                "a number of places such as 2, a code such as 'JPY', or the name of the currency's column") %}
            {% do column.update({'minor_units': places[0]}) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The number of places to shift by, as SQL text; none for a column in major units. #}
{% macro _minor_exponent(column) %}
    {% if not column.currency %}
        {{ return(none if column.minor_units is none else "'" ~ column.minor_units ~ "'") }}
    {% endif %}
    {% set code = 'upper(' ~ tieout._trim(tieout._cast(tieout._identifier(column.currency), 'text')) ~ ')' %}
    {% set branches = [] %}
    {% for exponent, codes in tieout._currencies().items() %}
        {% do branches.append((tieout._matches(code, codes.split() | join('|')), "'" ~ exponent ~ "'")) %}
    {% endfor %}
    {{ return(tieout._case(branches, depth=none)) }}
{% endmacro %}


{# ISO 4217 codes by exponent, with those withdrawn since 2015. #}
{% macro _currencies() %}
    {{ return({
        2: 'AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF CHW
            CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF
            IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRO MRU MUR MVR MWK MXN
            MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS
            SRD SSP STD STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VEF VES WST XCD XCG YER ZAR ZMW
            ZWG ZWL',
        0: 'BIF BYR CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF',
        3: 'BHD IQD JOD KWD LYD OMR TND',
        4: 'CLF UYW',
    }) }}
{% endmacro %}
