{# A ledger's totals, which are added up by currency. #}

{# The SQL of a row's currency, from those of `holders` that the stage has: columns, or `_detail` for a sign. #}
{% macro _stage_currency(stage, holders) %}
    {% set values = [] %}
    {% for name in holders if tieout._find_column(stage.all_columns, name) %}
        {% set value = tieout._identifier(tieout._find_column(stage.all_columns, name).name) %}
        {% do values.append(tieout._exact_text(tieout._noted_currency(stage.total.name, value) if name == '_detail'
            else tieout._to_text(value))) %}
    {% endfor %}
    {{ return(tieout._currency_label(values)) }}
{% endmacro %}


{# Records in each stage what tells the chain's currencies apart: nothing, where no stage has more than one. #}
{% macro _find_currencies(spec) %}
    {% set holders = [] %}
    {% for stage in spec.stages %}
        {% set names = tieout._names_of(tieout._currency_columns(stage.columns, [stage.total])) | map('lower') | list %}
        {% for name in names + ['_detail'] if name not in holders and tieout._find_column(stage.all_columns, name) %}
            {% set known = [tieout._stage_currency(stage, holders)] if holders else [] %}
            {% do holders.append(name) if tieout._varies(tieout._stage_currency(stage, [name]), stage.relation,
                tieout._amount_of(stage) ~ ' is not null', known) %}
        {% endfor %}
    {% endfor %}
    {% for stage in spec.stages if holders %}
        {% do stage.update({'currency': tieout._stage_currency(stage, holders)}) %}
        {% do stage.record.update({'currencies': holders,
            'is_in_one': not loop.first and tieout._is_in_one_currency(stage, loop.previtem)}) %}
    {% endfor %}
{% endmacro %}


{# Whether a stage that names no currency is still known to have only one: the stage before had, or this one
   converted the amounts as it left their currency out. #}
{% macro _is_in_one_currency(stage, before) %}
    {% if stage.currency != tieout._null_text() %}
        {{ return(false) }}
    {% elif before.currency == tieout._null_text() %}
        {{ return(before.record.is_in_one) }}
    {% endif %}
    {{ return(stage.shared | selectattr('is_total') | selectattr('why') | list != []
        or not tieout._varies(before.currency, before.relation, 'true')) }}
{% endmacro %}


{# Ends in the CTE `stage_money`. For each figure it has the sum, how many currencies that adds (an unknown one
   counts as several), and each one's own sum. #}
{% macro _stage_money(spec) %}
    {%- set blank = tieout._cast('null', spec.total_type) -%}
    {%- set currency = 'case when d.is_loss then e._currency else e._new_currency end' -%}
directions (is_loss) as (
    values (true), (false)
),

by_currency as (
    {%- for stage in spec.stages %}
    select
        {{ stage.position }} as _position,
        currency,
        sum(total) as total,
        {{ tieout._less(spec, 'sum(total)', 'sum(amount)') }} as repeated_total,
        {{ blank }} as unexplained_total
    from {{ stage.cte }}_copies
    group by currency
    union all
    {%- endfor %}
    {#- One reading of the events serves both, as Spark plans a CTE again for each use. #}
    select
        e._position,
        {{ currency }} as currency,
        {{ blank }} as total,
        {{ blank }} as repeated_total,
        {{ tieout._less(spec, 'sum(case when d.is_loss then e._lost end)',
            'sum(case when not d.is_loss then e._gained end)') }} as unexplained_total
    from events as e
    cross join directions as d
    where e._reason is null
    group by e._position, {{ currency }}
),

stage_money as (
    select
        _position
        {%- for figure in ('total', 'unexplained_total', 'repeated_total') %}
            {%- set is_counted = figure ~ (' is not null' if figure == 'total' else ' <> 0') %},
        sum({{ figure }}) as {{ figure }},
        sum(case when {{ is_counted }} then case when currency is null then 2 else 1 end end) as {{ figure }}_currencies
            {%- if not loop.last %},
        {{ tieout._by_currency(spec, figure, is_counted) }} as {{ figure }}_json
            {%- endif %}
        {%- endfor %}
    from by_currency
    group by _position
)
{%- endmacro %}


{# An aggregate: the members of a JSON object. Amounts of no known currency may be in several, so they have none. #}
{% macro _by_currency(spec, amount, condition='true') %}
    {% set text = tieout._as_text(tieout._cast(amount, spec.total_type), spec.total_type) %}
    {% set member = tieout._json_string('currency') ~ " || ': ' || " ~ tieout._json_string(text) %}
    {{ return(tieout._joined_in_order(tieout._exact_text(tieout._when(condition, member)), ', ')) }}
{% endmacro %}


{# A column of the ledger, which is NULL where it would add currencies together. #}
{% macro _money_figure(spec, figure) %}
    {% set value = 'coalesce(m.' ~ figure ~ ', 0)' if spec.total else 'null' %}
    {% set is_in_one -%}
        coalesce(m.{{ figure }}_currencies, 0) <= 1
        {%- for stage in spec.stages if stage.record.is_in_one
            and (figure != 'unexplained_total' or spec.stages[stage.position - 1].record.is_in_one)
        %} or m._position = {{ stage.position }}{% endfor %}
    {%- endset %}
    {% set value = tieout._when(is_in_one, value) if spec.stages[0].record.currencies else value %}
    {{ return(tieout._cast(value, spec.total_type) ~ ' as ' ~ figure) }}
{% endmacro %}
