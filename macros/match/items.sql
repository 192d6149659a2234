{# Both sides' rows in one shape. Ends in the CTE `items`, where `_n` numbers them oldest first, and `_outcome` is
   set on those that no rule may see. #}
{% macro _items(spec, relations) %}
    {%- set is_later = '_known_on > ' ~ tieout._typed_literal(spec.as_of, 'date') -%}
    {%- set columns = ['_side', '_id', '_amount', '_base_amount', '_date', '_known_on', '_day', '_file', '_row']
        + spec.block + spec.columns | map(attribute='alias') | list + tieout._text_values(spec, 'left') | list
        + tieout._flag_columns(spec) -%}
both_sides as (
    {%- for side, relation in relations.items() %}
        {%- set values = tieout._item_values(spec, side) %}
    select
        {{ tieout._list(tieout._named(values.values(), values | list)) }}
    from {{ relation }}
    {%- if loop.first %}
    union all
    {%- elif spec.carried %}
    union all
    {{ tieout._carried_items(spec, values | list) }}
    {%- endif %}
    {%- endfor %}
),

{{ tieout._since_closing(spec, tieout._item_values(spec, 'left') | list) ~ ',\n\n' if spec.carried -}}
screened as (
    select
        *,
        {{ tieout._day_of('_date') }} as _day,
        case
            when _marked = 'dropped' then 'dropped'
            when {{ is_later }} then 'after_as_of'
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
        {{ tieout._list(columns) }},
        {{ tieout._business_day('_day', spec.holidays) }} as _business_day,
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


{% macro _item_values(spec, side) %}
    {% set own, blank = spec[side].own, tieout._null_text() %}
    {% set date = tieout._as_date(spec.date and spec.date[side]) %}
    {% set values = {
        '_side': "'" ~ side ~ "'",
        '_id': tieout._shared_value(spec.id[side], spec.id_type),
        '_amount': tieout._money(spec, spec.amount, side),
        '_base_amount': tieout._money(spec, spec.base_amount or spec.amount, side),
        '_date': date,
        '_known_on': tieout._later(date, tieout._as_date(spec.known_on[side])) if spec.known_on and spec.known_on[side]
            else date,
        '_is_wanted': tieout._holds(spec.where[side]) if side in spec.where else 'true',
        '_marked': '_outcome' if own else blank,
        '_marked_reason': '_reason' if '_reason' in own else blank,
        '_file': tieout._cast('_file' if '_file' in own else 'null', 'text'),
        '_row': tieout._cast('_row' if '_row' in own else 'null', 'bigint'),
    } %}
    {% for name, role in [('_currency', spec.currency), ('_base_currency', spec.base_currency or spec.currency)] %}
        {% do values.update({name: 'upper(' ~ tieout._shared_value(role[side], tieout._type('text')) ~ ')'
            if role else blank}) %}
    {% endfor %}
    {% for role in spec.by %}
        {% do values.update({'_by_'
            ~ loop.index: tieout._shared_value(role[side], tieout._shared_role(spec, role).type)}) %}
    {% endfor %}
    {% for column in spec.columns %}
        {% set value = tieout._shared_value(column[side], column.type) %}
        {% do values.update({column.alias: tieout._words(value) if column.get('is_words') else value}) %}
    {% endfor %}
    {% for where in spec.filters %}
        {% do values.update({'_where_' ~ loop.index: tieout._holds(where.get(side, 'true'))}) %}
    {% endfor %}
    {% do values.update({'_is_carried': 'false', '_was_twin': 'false'}) if spec.carried %}
    {{ return(dict(values, **tieout._text_values(spec, side))) }}
{% endmacro %}


{% macro _flag_columns(spec) %}
    {{ return(tieout._numbered_names('_where_', spec.filters)
        + (['_is_carried', '_was_twin'] if spec.carried else [])) }}
{% endmacro %}


{# Blank text is no reference, or every two rows without one would agree. #}
{% macro _shared_value(column, type) %}
    {% set value = tieout._exact(tieout._widen(tieout._identifier(column.name), column.type, type), type) %}
    {{ return(tieout._when('trim(' ~ value ~ ") <> ''", value) if type.family == 'text' else value) }}
{% endmacro %}


{% macro _money(spec, role, side) %}
    {% set column, type = role[side], spec.amount_type %}
    {% set amount = tieout._as_decimal(tieout._identifier(column.name), column.type, type.precision, type.scale) %}
    {{ return(tieout._cast('-' ~ amount if spec.negate in (side, 'both') else amount, type)) }}
{% endmacro %}


{# Lower case, with one space for each run of punctuation, since banks change both. #}
{% macro _words(text) %}
    {% set between =
        '[\\x{0001}-\\x{002F}\\x{003A}-\\x{0040}\\x{005B}-\\x{0060}\\x{007B}-\\x{00BF}\\x{2000}-\\x{206F}]+' %}
    {{ return('nullif(trim(' ~ tieout._replace_all(tieout._lower(text), between, ' ') ~ "), '')") }}
{% endmacro %}


{# Shows that a row is no longer as it was when someone decided on it. #}
{% macro _row_fingerprint(spec, alias) %}
    {% set amount = tieout._as_typed_by_hand({'type': spec.amount_type},
        tieout._as_text(alias ~ '._amount', spec.amount_type)) %}
    {% set texts = [amount, alias ~ '._currency', tieout._cast(alias ~ '._date', 'text')] %}
    {% do texts.extend(tieout._each(alias ~ '.@', ['_text_1', '_more_text_1', '_raw_reference'])) if spec.text %}
    {% for column in spec.columns if column.alias in spec.reference %}
        {% do texts.append(tieout._as_text(alias ~ '.' ~ column.alias, column.type)) %}
    {% endfor %}
    {{ return("'f' || substr(" ~ tieout._md5(tieout._one_text(texts)) ~ ', 1, 11)') }}
{% endmacro %}
