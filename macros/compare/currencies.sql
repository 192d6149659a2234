{# Keeps currencies apart in totals. A row's currency is in a column, or was a sign in the amount's cell. #}

{# The columns that say, by their names, which currency these totals are in. #}
{% macro _currency_columns(columns, totals) %}
    {% set found = [] %}
    {% set word = '(?:currency|ccy|curr?|währung|waehrung|devise|moneda|moeda)' %}
    {% set whole = '(?:.*[\\W_])?' ~ word ~ '(?:[\\W_]?(?:code|cd|iso|id|key|name|symbol|\\d))*' %}
    {% set pattern = whole ~ '|.*(?<!con)currency(?:code)?' %}
    {% set amounts = [] %}
    {% for total in totals
        if not modules.re.fullmatch('(?:.*[\\W_])?(?:qty|quantity|usd|eur|gbp)', total.name | lower) %}
        {% do amounts.append('currency[\\W_]' ~ modules.re.escape(total.name | lower)) %}
    {% endfor %}
    {% for column in columns if amounts and column.type.family in ('text', 'integer') and column not in totals
        and modules.re.fullmatch(([pattern] + amounts) | join('|'), column.name | lower) %}
        {% do found.append(column) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The compared numbers whose cells may have had a currency sign on both sides. #}
{% macro _signed_columns(spec) %}
    {{ return((spec.key + spec.fields) | selectattr('type.family', 'in', ['integer', 'decimal', 'float']) | list
        if '_detail' in spec.left.own and '_detail' in spec.right.own else []) }}
{% endmacro %}


{# Whether a value has several forms within some group of these rows. #}
{% macro _varies(value, relation, condition, groups=[]) %}
    {% set query %}
        select 1 as found from {{ relation }}
        where {{ condition }} and {{ value }} is not null
        {{ 'group by ' ~ groups | join(', ') if groups }}
        having min({{ value }}) <> max({{ value }})
        limit 1
    {% endset %}
    {{ return(run_query(query).rows | length > 0) }}
{% endmacro %}


{# What could split the totals, beyond `by`. Each has a `name`, and the `column` that holds it or the `total` whose
   sign it is. #}
{% macro _possible_splits(spec) %}
    {% set candidates = [] %}
    {% for column in tieout._currency_columns(spec.columns, spec.totals)
        if column not in spec.by and not column.sensitive %}
        {% do candidates.append({'name': column.name, 'column': column, 'total': none}) %}
    {% endfor %}
    {% for total in spec.totals if '_detail' in spec.left.own + spec.right.own %}
        {% set is_free = loop.first and not tieout._find_column(spec.columns, 'currency') %}
        {% do candidates.append({'name': 'currency' if is_free else 'currency_of_' ~ total.name,
            'column': none, 'total': total}) %}
    {% endfor %}
    {{ return(candidates) }}
{% endmacro %}


{# Those without which a total would mix currencies, each with its SQL over the compared table for each side. #}
{% macro _currency_splits(spec, compared) %}
    {% set splits = [] %}
    {% for split in tieout._possible_splits(spec) %}
        {% for side in ('left', 'right') %}
            {% do split.update({side: tieout._split_value(split, side,
                split.column and tieout._stored(split.column, side), '_' ~ side ~ '_detail')}) %}
        {% endfor %}
        {% for side in ('left', 'right') if (split.column or split.total)[side] and split not in splits %}
            {% set groups, amounts = splits | selectattr('total') | map(attribute=side) | list, [] %}
            {% for column in spec.by %}
                {% do groups.append(tieout._stored(column, side ~ '_by')) %}
            {% endfor %}
            {% for column in splits | map(attribute='column') | select | selectattr(side) %}
                {% do groups.append(tieout._stored(column, side)) %}
            {% endfor %}
            {% for total in spec.totals %}
                {% do amounts.append(tieout._stored(total, side ~ '_total') ~ ' is not null') %}
            {% endfor %}
            {% if tieout._varies(split[side], compared, '(' ~ amounts | join(' or ') ~ ')', groups) %}
                {% do splits.append(split) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(splits) }}
{% endmacro %}


{# A row's currency as text, from the value of the split's column or from the row's detail. #}
{% macro _split_value(split, side, value, detail) %}
    {% if split.total %}
        {{ return(tieout._noted_currency(split.total.name, detail)) }}
    {% elif not split.column[side] %}
        {{ return(tieout._null_text()) }}
    {% endif %}
    {{ return(tieout._folded(split.column, tieout._exact(tieout._cast(value, 'text'), tieout._type('text')))) }}
{% endmacro %}


{# One text for a row's currencies; NULL where it has none. #}
{% macro _currency_label(values) %}
    {{ return(tieout._joined_detail(values or [tieout._null_text()])) }}
{% endmacro %}


{# A masked currency cannot label a total. #}
{% macro _check_secret_currencies(spec, relations) %}
    {% for column in tieout._currency_columns(spec.columns, spec.totals) if column.sensitive %}
        {% for side, relation in relations.items()
            if column[side] and tieout._varies(tieout._value(column, side), relation, 'true') %}
            {% do tieout._fail(spec[side].name ~ " has several currencies in '" ~ column.name
                ~ "', which is sensitive and so cannot keep the totals apart. "
                ~ 'Remove sensitive from it, or remove totals.') %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
