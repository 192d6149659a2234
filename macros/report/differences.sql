{# field_diffs for a report: with the money at stake, and the columns that keep its currencies apart. #}
{% macro _staked_differences(spec, compared) %}
    {% set extras = [] %}
    {% for field in (spec.fields if spec.key else []) or [none] %}
        {% set amount = field if field in spec.totals else (spec.totals or [none])[0] %}
        {% set values = [] %}
        {% for side in ('left', 'right') if amount %}
            {% do values.append('coalesce(' ~ tieout._addable(tieout._stored(amount, side), amount[side].type) ~ ', 0)') %}
        {% endfor %}
        {% set stake = 'null' if not amount else 'abs(' ~ (values | join(' - ') if field == amount else values[0]) ~ ')' %}
        {% set groups = [] %}
        {% for column in tieout._stake_groups(spec) %}
            {% do groups.append('coalesce(' ~ tieout._stored_text(column, 'left') ~ ", 'NULL')") %}
        {% endfor %}
        {% do extras.append({
            '_stake': stake,
            '_stake_of': tieout._typed_literal(amount and amount.name, 'text'),
            '_group': groups | join(" || ', ' || ") or tieout._null_text(),
            '_kind': tieout._typed_literal(field.type.family if field and not field.sensitive else none, 'text'),
        }) %}
    {% endfor %}
    {{ return(tieout._field_differences(spec, compared, extras)) }}
{% endmacro %}


{% macro _stake_groups(spec) %}
    {% set currency = tieout._find_column(spec.fields + spec.key, 'currency') %}
    {{ return([] if not spec.totals else spec.by + ([currency] if currency and not currency.sensitive and currency not in spec.by
        else [])) }}
{% endmacro %}
