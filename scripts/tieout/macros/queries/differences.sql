{# field_diffs for a report: with the money at stake, and the columns that keep its currencies apart.
   The spec has the `splits` of _currency_splits. #}
{% macro _staked_differences(spec, compared) %}
    {% set fields, extras = tieout._differing_fields(spec, compared), [] %}
    {% for field in fields or [none] %}
        {% set amount = field if field in spec.totals else (spec.totals or [none])[0] %}
        {% set stake = tieout._stake_columns(spec, amount, 'left') %}
        {% if amount and field == amount %}
            {# Amounts in two currencies have no difference. #}
            {% set mixed = [tieout._unlike_currencies(field.name, '_left_detail', '_right_detail')] %}
            {% for currency in tieout._currency_columns(spec.fields, spec.totals) %}
                {% do mixed.append('(' ~ tieout._is_difference(currency) ~ ')') %}
            {% endfor %}
            {% do stake.update({'_stake': tieout._case([(mixed | join(' or '), stake['_stake'])],
                stake['_stake'] ~ ' - ' ~ tieout._stake_columns(spec, amount, 'right')['_stake'])}) %}
        {% endif %}
        {% set own_unit = tieout._typed_literal(field and field.name, 'text') %}
        {% set unit = tieout._typed_literal('days' if field.type.family == 'date' else 'seconds', 'text')
            if field and tieout._is_time(field.type)
            else 'coalesce(nullif(' ~ stake['_currency'] ~ ", 'NULL'), " ~ own_unit ~ ')' if field in spec.totals
            else own_unit %}
        {% do extras.append(dict(stake, _stake='abs(' ~ stake['_stake'] ~ ')', _unit=unit,
            _kind=tieout._typed_literal(field.type.family if field and not field.sensitive else none, 'text'))) %}
    {% endfor %}
    {{ return(tieout._field_differences(spec, compared, fields, extras)) }}
{% endmacro %}


{% macro _stake_columns(spec, amount, side) %}
    {% set groups, currencies = [], [] %}
    {% for group in tieout._stake_groups(spec) %}
        {% do groups.append('coalesce(' ~ (group[side] if group in spec.splits else tieout._stored_text(group, side))
            ~ ", 'NULL')") %}
        {% do currencies.append(groups[-1]) if group in spec.splits or group.name | lower == 'currency'
            or tieout._currency_columns([group], spec.totals) %}
    {% endfor %}
    {{ return({
        '_stake': 'coalesce(' ~ tieout._addable(tieout._stored(amount, side), amount[side].type) ~ ', 0)' if amount
            else tieout._cast('null', 'integer'),
        '_stake_of': tieout._typed_literal(amount and amount.name, 'text'),
        '_group': '(' ~ (groups | join(" || ', ' || ") or tieout._null_text()) ~ ')',
        '_currency': '(' ~ (currencies | join(" || ', ' || ") or tieout._null_text()) ~ ')',
    }) }}
{% endmacro %}


{# Columns and splits. A column named currency labels the stake even where there is only one. #}
{% macro _stake_groups(spec) %}
    {% set currency = tieout._find_column(spec.fields + spec.key, 'currency') %}
    {% set is_label = currency and not currency.sensitive
        and not tieout._find_column(spec.by + spec.splits, 'currency') %}
    {{ return(spec.by + ([currency] if is_label else []) + spec.splits if spec.totals else []) }}
{% endmacro %}
