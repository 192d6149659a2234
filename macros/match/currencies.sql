{# With no `currency`, every amount may meet any other and all are added up. So the inputs must not show two currencies,
   by the signs that normalize noted or in a column such as ccy. #}
{% macro _check_one_currency(spec) %}
    {% if tieout._find_column(spec.left.columns + spec.right.columns, 'currency') %}
        {% do tieout._fail('an input has a column currency, and different currencies must not match. '
            ~ "Set currency='currency'.") %}
    {% endif %}
    {% set queries = [] %}
    {% for side in ('left', 'right') %}
        {% set input, holders = spec[side], [] %}
        {% for column in input.columns if column.type.family == 'text'
            and modules.re.fullmatch('(?:currency|ccy|curr?)[ _]?(?:code|cd|iso)?', column.name | lower) %}
            {% do holders.append(column) %}
        {% endfor %}
        {% set values = tieout._each("nullif(upper(trim(@)), '')", tieout._identifiers(tieout._names_of(holders)))
            or ([tieout._noted_currency(spec.amount[side].name, '_detail')] if '_detail' in input.own else []) %}
        {% for value in values if not spec.by | selectattr(side, 'in', holders) | list %}
            {% set query %}
                select distinct {{ value }} as found from {{ input.relation }}
                where {{ value }} is not null {{ 'and _outcome is null' if input.own }}
                    {{ 'and ' ~ tieout._bracketed(spec.where[side]) if side in spec.where }}
            {% endset %}
            {% do queries.append(query) %}
        {% endfor %}
    {% endfor %}
    {% set found = queries and run_query('select distinct found from (' ~ queries | join('union all')
        ~ ') as shown order by 1 limit 2').rows | map('first') | list %}
    {% if found[1:] %}
        {% do tieout._fail('the amounts are in ' ~ found | join(' and ') ~ ', and different currencies must not match. '
            ~ "Give each row's currency a column on both sides, and name it in currency.") %}
    {% endif %}
{% endmacro %}
