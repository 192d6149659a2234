{# match's `carried`: the closing of the month before. Its open items take part, and rows that it has already seen do
   not. #}
{% macro _carried_month(spec, relation) %}
    {% if relation is none %}
        {{ return(none) }}
    {% endif %}
    {% set record = dict(tieout._record_of('carried', relation), balances={}, starts={}) %}
    {% set columns = tieout._columns_with('carried', relation, ['as_of', 'side', 'id', 'status', 'date', 'amount',
        'currency', '_text'], 'a table made by tieout.closing, or a seed of one') %}
    {% do tieout._expect(spec.text and spec.date and not (spec.by or spec.base_amount), 'carried', relation.identifier,
        'left out, or match given a text and a date, and no by or base_amount') %}
    {# An id must be able to say which month it is from. #}
    {% do spec.update(id_type=tieout._type('text')) %}
    {% if not columns %}
        {{ return(none) }}
    {% endif %}
    {% set query %}
        select distinct
            {{ tieout._to_text('as_of') }} as closed_on,
            status,
            side,
            {{ tieout._carried_text('currency', columns) }} as currency,
            case
                when status = 'balance'
                    then {{ tieout._as_text(tieout._cast('amount', spec.amount_type), spec.amount_type) }}
            end as balance,
            case when status = 'first day' then {{ tieout._to_text(tieout._identifier('date')) }} end as first_day
        from {{ relation }}
        order by side
    {% endset %}
    {% set rows, currencies = run_query(query).rows, [] %}
    {% for _, _, side, currency, balance, start in rows %}
        {% do record.balances.update({side: balance}) or currencies.append(currency) if balance is not none %}
        {% do record.starts.update({side: start}) if start %}
    {% endfor %}
    {% set days = rows | map('first') | unique | list %}
    {% do tieout._expect(days | length == 1, 'the day of carried', days | join(' and '), 'one day') %}
    {% do tieout._fail('the month before closed on ' ~ days[0] ~ ', so this one cannot end on ' ~ spec.as_of
        ~ ". Give this month's last day as " ~ ('--as-of.' if invocation_id == 'scratch' else 'as_of.'))
        if days[0] >= spec.as_of %}
    {{ return({'relation': relation, 'columns': columns, 'has_refusals': 'refused' in rows | map(attribute=1),
        'record': dict(record, as_of=days[0], currency=currencies[0] if currencies else none)}) }}
{% endmacro %}


{# The day after the carried month, or else the first of this one. #}
{% macro _first_day(record) %}
    {{ return((tieout._parsed(record.carried.as_of) + modules.datetime.timedelta(days=1)).date() | string
        if record.carried else record.as_of[:8] ~ '01') }}
{% endmacro %}


{# By the column of both_sides, what tells one of the closing's rows from another. #}
{% macro _carried_content(spec) %}
    {{ return(dict(zip(['_side', '_date', '_amount'] + tieout._row_texts(),
        ['side', tieout._cast(tieout._identifier('date'), 'date'), tieout._cast('amount', spec.amount_type)]
        + tieout._map(tieout._carried_text, ['_text', '_more_text', '_reference'], spec.carried.columns)))) }}
{% endmacro %}


{% macro _row_texts() %}{{ return(['_text_1', '_more_text_1', '_raw_reference']) }}{% endmacro %}


{# The carried rows, with the columns `names` of both_sides. #}
{% macro _carried_items(spec, names) %}
    {%- set columns, content = spec.carried.columns, tieout._carried_content(spec) -%}
    {%- set currency = tieout._carried_text('currency', columns) if spec.currency else tieout._null_text() -%}
    {%- set values = dict(content, _id=tieout._carried_text('id', columns), _base_amount=content['_amount'],
        _known_on=content['_date'], _currency=currency, _base_currency=currency, _is_wanted='true', _is_carried='true',
        _was_twin="(status = 'duplicate')", **tieout._carried_other_texts(spec, columns)) -%}
    {%- do values.update({}.fromkeys(tieout._numbered_names('_where_', spec.filters), 'false')) -%}
    {%- for column in spec.show -%}
        {%- do values.update({'_show_' ~ loop.index: tieout._carried_text(column.name, columns)})
            if tieout._find_column(columns, column.name) -%}
    {%- endfor -%}
    select
        {{ tieout._filled(names, values) }}
    from {{ spec.carried.relation }}
    where {{ tieout._is_brought_forward() }}
{%- endmacro %}


{% macro _is_brought_forward() %}status in ('open', 'duplicate', 'difference') and amount <> 0{% endmacro %}


{# An id as it was before it was carried. #}
{% macro _without_month(id) %}{{ return(tieout._replace_all(id, ' \\(\\d{4}-\\d\\d-\\d\\d\\)')) }}{% endmacro %}


{% macro _carried_text(name, columns) %}
    {{ return(tieout._exact_text(tieout._as_before_seed(tieout._to_text(tieout._identifier(name)), columns))) }}
{% endmacro %}


{# From both_sides to the CTE `since_closing`. A row `_is_closed` if the closed month has one of its side, date, amount
   and texts: ids are no help where they are row numbers. So is a row from before that month's first day, where the
   side's opening holds such rows to account. A carried id that is used again gains its month, or its own day. #}
{% macro _since_closing(spec, names) %}
    {%- set month, content = spec.carried.record, tieout._carried_content(spec) -%}
    {%- set own = names | reject('==', '_id') | list -%}
    {%- set gap = tieout._opening_difference(spec.record, 'left', 'seen_before', '_is_closed') -%}
closed_rows as (
    select
        {{ tieout._list(tieout._named(content.values(), content | list)) }},
        count(*) as _copies
    from {{ spec.carried.relation }}
    where status in ('matched', 'open', 'duplicate')
    group by {{ content.values() | join(', ') }}
),

seen_before as (
    select
        b.*,
        (
            not b._is_carried and row_number() over (
                partition by b._is_carried, {{ tieout._each('b.@', content) | join(', ') }} order by b._id
            ) <= coalesce(c._copies, 0)
            {%- for side, start in month.starts.items() if side in spec.stated.opening %}
            or coalesce(
                not b._is_carried and b._marked is null and b._side = '{{ side }}'
                and b._date < {{ tieout._typed_literal(start, 'date') }}, false
            )
            {%- endfor %}
        ) as _is_closed
    from both_sides as b
    left join closed_rows as c
        on {{ tieout._all_join(tieout._each('b.@', content), tieout._each('c.@', content)) | join(' and ') }}
),

since_closing as (
    select
        {{ tieout._list(own) }},
        case
            when _is_carried and count(case when _is_carried then 1 end) over (partition by _side, _id) > 1
                then _id || ' (' || {{ tieout._to_text('_date') }} || ')'
            when _is_carried and count(case when not _is_closed then 1 end) over (partition by _side, _id) > 1
                then _id || {{ tieout._literal(' (' ~ month.as_of ~ ')') }}
            else _id
        end as _id,
        _is_closed,
        false as _is_gap
    from seen_before
    {%- if gap %}
        {%- set currency = tieout._typed_literal(month.currency if spec.currency else none, 'text') %}
        {%- set words = "'Change in the opening balance'" %}
        {%- set values = dict(_side="'left'", _amount='_gap', _base_amount='_gap', _currency=currency,
            _base_currency=currency, _text_1=words, _show_1=words, _is_carried='false', _was_twin='false',
            _date=tieout._typed_literal(month.as_of, 'date'), _known_on=tieout._typed_literal(spec.as_of, 'date')) %}
    union all
    select
        {{ tieout._filled(own, values) }},
        'opening difference' as _id,
        false as _is_closed,
        true as _is_gap
    from ({{ gap }}) as gap
    {%- endif %}
)
{%- endmacro %}


{# A query for how far a side's opening is from where the last month closed, with no row if it is not. `is_closed` picks
   the `rows` that the closed month has. Empty unless both balances are known. #}
{% macro _opening_difference(record, side, rows, is_closed="_reason = 'closed_month'") %}
    {%- if side in record.opening and side in record.carried.balances -%}
        {%- set total = tieout._decimal(38, record.amount_type.scale) -%}
        select {{ tieout._cast('_gap', record.amount_type) }} as _gap from (
            select
                {{ tieout._typed_literal(record.opening[side], total) }} + coalesce(sum(_amount), 0)
                - {{ tieout._typed_literal(record.carried.balances[side], total) }} as _gap
            from {{ rows }} where {{ is_closed }} and _side = '{{ side }}'
        ) as opened
        where _gap <> 0
    {%- endif -%}
{% endmacro %}


{# The row that stands for whatever moved the books' opening. No file has it, and no rule sees it. #}
{% macro _is_opening_difference() %}
    {{ return(tieout._is_true("_id = 'opening difference' and _side = 'left' and _row is null")) }}
{% endmacro %}


{% macro _is_carried_difference() %}
    {{ return("(_is_carried and _side = 'right' and " ~ tieout._without_month('_id') ~ " like '% difference')") }}
{% endmacro %}
