{# Keeps currencies apart in totals. A row's currency is in a column, or was a sign in the amount's cell. #}

{# The columns that say, by their names, which currency these totals are in. #}
{% macro _currency_columns(columns, totals) %}
    {% set word = '(?:currency|ccy|curr?|währung|waehrung|devise|moneda|moeda)' %}
    {% set patterns, found = [], [] %}
    {% for name in tieout._names_of(totals) | map('lower')
        if not modules.re.fullmatch('(?:.*[\\W_])?(?:qty|quantity|usd|eur|gbp)', name) %}
        {% do patterns.append('currency[\\W_]' ~ modules.re.escape(name)) %}
    {% endfor %}
    {% set pattern = '(?:.*[\\W_])?' ~ word ~ '(?:[\\W_]?(?:code|cd|iso|id|key|name|symbol|\\d))*'
        ~ '|.*(?<!con)currency(?:code)?|' ~ patterns | join('|') %}
    {% for column in columns if patterns and column.type.family in ('text', 'integer')
        and modules.re.fullmatch(pattern, column.name | lower) and column not in totals %}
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
    {{ return(tieout._value_of(query) is not none) }}
{% endmacro %}


{# What could split the totals, beyond `by`. Each has a `name`, and the `column` that holds it or the `total` whose
   sign it is. #}
{% macro _possible_splits(spec) %}
    {% set splits = [] %}
    {% for column in tieout._currency_columns(spec.columns, spec.totals)
        if column not in spec.by and not column.sensitive %}
        {% do splits.append({'name': column.name, 'column': column, 'total': none}) %}
    {% endfor %}
    {% for total in spec.totals if '_detail' in spec.left.own + spec.right.own %}
        {% set name = 'currency' if loop.first and 'currency' not in spec.named else 'currency_of_' ~ total.name %}
        {% do splits.append({'name': name, 'column': none, 'total': total}) %}
    {% endfor %}
    {{ return(splits) }}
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
            {% set groups = splits | selectattr('total') | map(attribute=side) | list
                + tieout._map(tieout._stored, spec.by, side ~ '_by')
                + tieout._map(tieout._stored, splits | map(attribute='column') | select | selectattr(side), side) %}
            {% set amounts = tieout._each('@ is not null', tieout._map(tieout._stored, spec.totals, side ~ '_total')) %}
            {% do splits.append(split)
                if tieout._varies(split[side], compared, '(' ~ amounts | join(' or ') ~ ')', groups) %}
        {% endfor %}
    {% endfor %}
    {{ return(splits) }}
{% endmacro %}


{# A row's currency as text, from the value of the split's column or from the row's detail. #}
{% macro _split_value(split, side, value, detail) %}
    {{ return(tieout._noted_currency(split.total.name, detail) if split.total
        else tieout._folded(split.column, tieout._exact_text(tieout._to_text(value))) if split.column[side]
        else tieout._null_text()) }}
{% endmacro %}


{# One text for a row's currencies; NULL where it has none. #}
{% macro _currency_label(values) %}
    {{ return(tieout._joined_detail(values or [tieout._null_text()])) }}
{% endmacro %}


{# A masked currency cannot label a total. #}
{% macro _check_secret_currencies(spec) %}
    {% for column in tieout._currency_columns(spec.columns, spec.totals) if column.sensitive %}
        {% for side in ('left', 'right')
            if column[side] and tieout._varies(tieout._value(column, side), spec[side].relation, 'true') %}
            {% do tieout._fail(spec[side].name ~ " has several currencies in '" ~ column.name ~ "', which is sensitive "
                ~ 'and so cannot keep the totals apart. Remove sensitive from it, or remove totals.') %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
