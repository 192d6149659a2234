{# Both sides' rows in one shape. Ends in the CTE `items`, where `_n` numbers them oldest first, and `_outcome` is
   set on those that no rule may see. #}
{% macro _items(spec) %}
    {%- set sides = tieout._map(tieout._item_values, ['left', 'right'], spec) -%}
    {%- set names = sides[0] | list -%}
both_sides as (
    {%- for values in sides %}
    select
        {{ tieout._list(tieout._named(values.values(), names)) }}
    from {{ loop.cycle(spec.left, spec.right).relation }}
    {{- '\n    union all' if loop.first }}
    {%- endfor %}
    {%- if spec.carried %}
    union all
    {{ tieout._carried_items(spec, names) }}
    {%- endif %}
),

{{ tieout._since_closing(spec, names) ~ ',\n\n' if spec.carried -}}
screened as (
    select
        *,
        {{ tieout._day_of('_date') }} as _day,
        case
            when _marked = 'dropped' then 'dropped'
            when _known_on > {{ tieout._typed_literal(spec.as_of, 'date') }} then 'after_as_of'
            when _marked is not null then 'rejected'
            {%- if spec.carried %}
            when _is_closed then 'closed_month'
            when _is_gap then 'opening_difference'
            {%- endif %}
            when not _is_wanted then 'out_of_scope'
            when _id is null then 'null_key'
            when _amount is null or _base_amount is null then 'no_amount'
            {%- if spec.currency %}
            when _currency is null or _base_currency is null then 'no_currency'
            when _currency = _base_currency and _amount <> _base_amount then 'base_amount_differs'
            {%- endif %}
        end as _fault
    from {{ 'since_closing' if spec.carried else 'both_sides' }}
),

items as (
    select
        {{ tieout._list(names | reject('in', ['_is_wanted', '_marked', '_marked_reason'])) }},
        _day,
        {{ tieout._business_day(spec.holidays) }} as _business_day,
        row_number() over (order by _fault nulls first, _day nulls last, _side, _id) as _n,
        case
            when _fault in ('after_as_of', 'out_of_scope', 'closed_month', 'opening_difference') then 'not_checked'
            when _fault in ('no_amount', 'no_currency', 'base_amount_differs') then 'rejected'
            when _fault is not null then _fault
            when count(*) over (partition by _side, _id, _fault) > 1 then 'duplicate_key'
        end as _outcome,
        case
            when _fault in ('dropped', 'rejected') then _marked_reason when _fault <> 'null_key' then _fault
        end as _reason
    from screened
)
{%- endmacro %}


{% macro _item_values(side, spec) %}
    {% set own, date = spec[side].own, tieout._as_date(spec.date and spec.date[side]) %}
    {% set known_on = spec.known_on and spec.known_on[side] %}
    {% set values = {
        '_side': "'" ~ side ~ "'",
        '_id': tieout._shared_value(spec.id[side], spec.id_type),
        '_amount': tieout._money(spec, spec.amount, side),
        '_base_amount': tieout._money(spec, spec.base_amount or spec.amount, side),
        '_date': date,
        '_known_on': tieout._later(date, tieout._as_date(known_on)) if known_on else date,
        '_is_wanted': tieout._holds(spec.where[side]) if side in spec.where else 'true',
        '_marked': '_outcome' if own else tieout._null_text(),
        '_marked_reason': '_reason' if '_reason' in own else tieout._null_text(),
        '_file': tieout._to_text('_file' if '_file' in own else 'null'),
        '_row': tieout._cast('_row' if '_row' in own else 'null', 'bigint'),
        '_currency': tieout._match_currency(spec.currency, side),
        '_base_currency': tieout._match_currency(spec.base_currency or spec.currency, side),
    } %}
    {% for role in spec.by %}
        {% do values.update({'_by_' ~ loop.index: tieout._shared_value(role[side], tieout._role_type(spec, role))}) %}
    {% endfor %}
    {% for column in spec.columns %}
        {% set value = tieout._shared_value(column[side], column.type) %}
        {% do values.update({column.alias: tieout._words(value) if column.get('is_words') else value}) %}
    {% endfor %}
    {% for where in spec.filters %}
        {% do values.update({'_where_' ~ loop.index: tieout._holds(where[side] or 'true')}) %}
    {% endfor %}
    {% do values.update(_is_carried='false', _was_twin='false') if spec.carried %}
    {{ return(dict(values, **tieout._text_values(spec, side))) }}
{% endmacro %}


{# Blank text is no reference, or every two rows without one would agree. #}
{% macro _shared_value(column, type) %}
    {% set value = tieout._exact(tieout._widen(tieout._identifier(column.name), column.type, type), type) %}
    {{ return(tieout._when('trim(' ~ value ~ ") <> ''", value) if type.family == 'text' else value) }}
{% endmacro %}


{% macro _match_currency(role, side) -%}
    {{ 'upper(' ~ tieout._shared_value(role[side], tieout._type('text')) ~ ')' if role else tieout._null_text() }}
{%- endmacro %}


{% macro _money(spec, role, side) %}
    {% set column, type = role[side], spec.amount_type %}
    {% set amount = tieout._as_decimal(tieout._identifier(column.name), column.type, type.precision, type.scale) %}
    {{ return(tieout._cast('-' ~ amount if spec.negate in (side, 'both') else amount, type)) }}
{% endmacro %}


{# Shows that a row is no longer as it was when someone decided on it. #}
{% macro _row_fingerprint(spec, alias) %}
    {% set amount = tieout._as_typed_by_hand({'type': spec.amount_type},
        tieout._as_text(alias ~ '._amount', spec.amount_type)) %}
    {% set texts = [amount, alias ~ '._currency', tieout._to_text(alias ~ '._date')] %}
    {% do texts.extend(tieout._each(alias ~ '.@', tieout._row_texts())) if spec.text %}
    {% for column in spec.columns if column.alias in spec.reference %}
        {% do texts.append(tieout._as_text(alias ~ '.' ~ column.alias, column.type)) %}
    {% endfor %}
    {{ return("'f' || substr(" ~ tieout._md5(tieout._one_text(texts)) ~ ', 1, 11)') }}
{% endmacro %}
