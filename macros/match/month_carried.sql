{# match's `carried`: the closing of the month before. Its open items take part, and rows that it has already seen do
   not. #}
{% macro _carried_month(spec, relation) %}
    {% if relation is none %}
        {{ return(none) }}
    {% endif %}
    {% set record, columns = tieout._record_of('carried', relation), tieout._columns_of(relation) %}
    {% do tieout._not_built(relation) if not columns %}
    {% for name in ('as_of', 'side', 'id', 'status', 'date', 'amount', 'currency', '_text') if columns %}
        {% do tieout._expect(tieout._find_column(columns, name), 'carried', relation.identifier,
            'a table made by tieout.closing, or a seed of one') %}
    {% endfor %}
    {% do tieout._expect(spec.text and spec.date and not (spec.by or spec.base_amount), 'carried', relation.identifier,
        'left out, or match given a text and a date, and no by or base_amount') %}
    {% set balances, starts, days, statuses, currencies = {}, {}, [], [], [] %}
    {% set query %}
        select distinct
            status,
            side,
            {{ tieout._cast('as_of', 'text') }} as closed_on,
            {{ tieout._carried_text('currency', columns) }} as currency,
            {{ tieout._when("status = 'balance'",
                tieout._as_text(tieout._cast('amount', spec.amount_type), spec.amount_type)) }} as balance,
            {{ tieout._when("status = 'first day'", tieout._cast(tieout._identifier('date'), 'text')) }} as first_day
        from {{ relation.render() }}
    {% endset %}
    {% for status, side, day, currency, amount, start in (run_query(query).rows if columns else []) %}
        {% do balances.update({side: amount}) or currencies.append(currency) if amount is not none %}
        {% do starts.update({side: start}) if start %}
        {% do days.append(day) or statuses.append(status) %}
    {% endfor %}
    {% do tieout._expect(not columns or (days | unique | list | length == 1 and days[0] < spec.as_of),
        'the day of carried', days | unique | join(' and '), 'one day before as_of, ' ~ spec.as_of) %}
    {# An id must be able to say which month it is from. #}
    {% do spec.update({'id_type': tieout._type('text')}) %}
    {{ return(columns and {'relation': relation, 'columns': columns, 'has_refusals': 'refused' in statuses,
        'record': dict(record, balances=balances, starts=starts, as_of=days[0],
            currency=currencies[0] if currencies else none)} or none) }}
{% endmacro %}


{# The carried rows, with the columns `names` of both_sides. #}
{% macro _carried_items(spec, names) %}
    {%- set columns = spec.carried.columns -%}
    {%- set amount, day = tieout._cast('amount', spec.amount_type), tieout._cast(tieout._identifier('date'), 'date') -%}
    {%- set currency = tieout._carried_text('currency', columns) if spec.currency else tieout._null_text() -%}
    {%- set values = {
        '_side': 'side', '_id': tieout._carried_text('id', columns), '_amount': amount, '_base_amount': amount,
        '_date': day, '_known_on': day, '_is_wanted': 'true', '_currency': currency, '_base_currency': currency,
        '_text_1': tieout._carried_text('_text', columns), '_more_text_1': tieout._carried_text('_more_text', columns),
        '_raw_reference': tieout._carried_text('_reference', columns), '_is_carried': 'true',
        '_was_twin': "(status = 'duplicate')",
    } -%}
    {%- do values.update(tieout._carried_other_texts(spec, columns)) -%}
    {%- for column in spec.show -%}
        {%- do values.update({'_show_' ~ loop.index: tieout._carried_text(column.name, columns)})
            if tieout._find_column(columns, column.name) -%}
    {%- endfor -%}
    {%- set items = [] -%}
    {%- for name in names -%}
        {%- do items.append(values.get(name, 'false' if name.startswith('_where_') else 'null')) -%}
    {%- endfor -%}
    select
        {{ tieout._list(tieout._named(items, names)) }}
    from {{ spec.carried.relation }}
    where {{ tieout._is_brought_forward() }}
{%- endmacro %}


{% macro _is_brought_forward() %}
    {{ return("status in ('open', 'duplicate', 'difference') and amount <> 0") }}
{% endmacro %}


{# An id as it was before it was carried. #}
{% macro _without_month(id) %}{{ return(tieout._replace_all(id, ' \\(\\d{4}-\\d\\d-\\d\\d\\)')) }}{% endmacro %}


{% macro _carried_text(name, columns) %}
    {{ return(tieout._exact(tieout._as_before_seed(tieout._cast(tieout._identifier(name), 'text'), columns),
        tieout._type('text'))) }}
{% endmacro %}


{# From both_sides to the CTE `since_closing`. A row `_is_closed` if the closed month has one of its side, date, amount
   and texts: ids are no help where they are row numbers. So is a row from before that month's first day, where the
   side's opening holds such rows to account. A carried id that is used again gains its month, or its own day. #}
{% macro _since_closing(spec, names) %}
    {%- set columns = spec.carried.columns -%}
    {%- set content = ['_side', '_date', '_amount', '_text_1', '_more_text_1', '_raw_reference'] -%}
    {%- set closed = ['side', tieout._cast(tieout._identifier('date'), 'date'),
        tieout._cast('amount', spec.amount_type), tieout._carried_text('_text', columns),
        tieout._carried_text('_more_text', columns), tieout._carried_text('_reference', columns)] -%}
    {%- set is_shared = '_is_carried and count(case when @ then 1 end) over (partition by _side, _id) > 1' -%}
    {%- set id = tieout._case(zip(tieout._each(is_shared, ['_is_carried', 'not _is_closed']), [
        "_id || ' (' || " ~ tieout._cast('_date', 'text') ~ " || ')'",
        '_id || ' ~ tieout._literal(' (' ~ spec.carried.record.as_of ~ ')')]) | list, '_id') -%}
    {%- set gap = tieout._opening_difference(spec.stated.opening, spec.carried.record, spec.amount_type, 'left',
        'seen_before where _is_closed') -%}
    {%- set currency = tieout._typed_literal(spec.carried.record.currency if spec.currency else none, 'text') -%}
    {%- set words = "'Change in the opening balance'" -%}
    {%- set values = {
        '_side': "'left'", '_amount': '_gap', '_base_amount': '_gap', '_currency': currency, '_base_currency': currency,
        '_date': tieout._typed_literal(spec.carried.record.as_of, 'date'), '_text_1': words, '_show_1': words,
        '_known_on': tieout._typed_literal(spec.as_of, 'date'), '_is_carried': 'false', '_was_twin': 'false',
    } -%}
    {%- set own, items = names | reject('==', '_id') | list, [] -%}
    {%- for name in own -%}
        {%- do items.append(values.get(name, 'null')) -%}
    {%- endfor -%}
closed_rows as (
    select
        {{ tieout._list(tieout._named(closed, content)) }},
        count(*) as _copies
    from {{ spec.carried.relation }}
    where status in ('matched', 'open', 'duplicate')
    group by {{ closed | join(', ') }}
),

seen_before as (
    select
        b.*,
        (
            not b._is_carried and row_number() over (
                partition by b._is_carried, {{ tieout._each('b.@', content) | join(', ') }} order by b._id
            ) <= coalesce(c._copies, 0)
            {%- for side, start in spec.carried.record.starts.items() if side in spec.stated.opening %}
            or {{ tieout._is_true("not b._is_carried and b._marked is null and b._side = '" ~ side ~ "' and b._date < "
                ~ tieout._typed_literal(start, 'date')) }}
            {%- endfor %}
        ) as _is_closed
    from both_sides as b
    left join closed_rows as c
        on {{ tieout._all_join(tieout._each('b.@', content), tieout._each('c.@', content)) | join(' and ') }}
),

since_closing as (
    select
        {{ tieout._list(own + [id ~ ' as _id', '_is_closed']) }},
        false as _is_gap
    from seen_before
    {%- if gap %}
    union all
    select
        {{ tieout._list(tieout._named(items, own) + ["'opening difference' as _id", 'false as _is_closed']) }},
        true as _is_gap
    from ({{ gap }}) as gap
    {%- endif %}
)
{%- endmacro %}


{# A query for how far a side's opening is from where the last month closed, with no row if it is not. `seen` are the
   side's rows that the closed month has. None unless both balances are known. #}
{% macro _opening_difference(opening, carried, type, side, seen) %}
    {% if opening.get(side) is none or side not in carried.balances %}
        {{ return(none) }}
    {% endif %}
    {% set total = tieout._decimal(38, type.scale) %}
    {% set query -%}
        select {{ tieout._cast('_gap', type) }} as _gap from (
            select
                {{ tieout._typed_literal(opening[side], total) }} + coalesce(sum(_amount), 0)
                - {{ tieout._typed_literal(carried.balances[side], total) }} as _gap
            from {{ seen }} and _side = '{{ side }}'
        ) as opened
        where _gap <> 0
    {%- endset %}
    {{ return(query) }}
{% endmacro %}


{# The same, for a built match. #}
{% macro _recorded_opening_difference(record, matched, side) %}
    {{ return(tieout._opening_difference(record.opening, record.carried, record.amount_type, side,
        matched ~ " where _reason = 'closed_month'")) }}
{% endmacro %}


{# The row that stands for whatever moved the books' opening. No file has it, and no rule sees it. #}
{% macro _is_opening_difference() %}
    {{ return(tieout._is_true("_id = 'opening difference' and _side = 'left' and _row is null")) }}
{% endmacro %}


{% macro _is_carried_difference() %}
    {{ return("(_is_carried and _side = 'right' and " ~ tieout._without_month('_id') ~ " like '% difference')") }}
{% endmacro %}


{# For the run log: how the inputs differ from the closed month, in the days that they have of it. To book what that
   month left for its journal is no change. #}
{% macro _changes_to_closed_month(record, matched) %}
    {% set day, warnings = tieout._typed_literal(record.carried.as_of, 'date'), [] %}
    {% set closing, date = tieout._recorded_relation(record.carried, matched), tieout._identifier('date') %}
    {% for side, label in {'left': 'the books', 'right': 'the bank'}.items() %}
        {% set seen = matched ~ " where _side = '" ~ side ~ "' and _reason = 'closed_month'" %}
        {% set start = record.carried.starts.get(side) %}
        {% set seen = seen ~ ' and _date >= ' ~ tieout._typed_literal(start, 'date') if start else seen %}
        {% set gap = tieout._recorded_opening_difference(record, matched, side) %}
        {% set query %}
            select
                (
                    select count(*) from (
                        select
                            m.*,
                            max(case when _is_carried and (_side = 'right' or _was_twin) then 1 else 0 end)
                                over (partition by _match) as _books_an_entry
                        from {{ matched }} as m
                    ) as marked
                    where
                        _side = '{{ side }}' and _outcome not in ('dropped', 'not_checked') and not _is_carried
                        and _amount <> 0 and _date <= {{ day }} and not (_side = 'left' and _outcome = 'matched'
                            and (_books_an_entry = 1 or _reason in ({{ tieout._literals(tieout._posting_rules()) }})))
                ) as added,
                (
                    select count(*) from {{ closing }}
                    where side = '{{ side }}' and status in ('matched', 'open', 'duplicate') and amount <> 0
                        and {{ tieout._cast(date, 'date') }} >= (select min(_date) from {{ seen }})
                ) - (select count(*) from {{ seen }} and _amount <> 0) as lost,
                {{ '(select count(*) from (' ~ gap ~ ') as gap)' if gap else 0 }} - (
                    select count(*) from {{ matched }}
                    where _side = '{{ side }}' and _outcome = 'matched' and {{ tieout._is_opening_difference() }}
                ) as gaps
        {% endset %}
        {% set added, lost, gaps = run_query(query).rows[0] | map('int') %}
        {% for count, what in [(added, 'new or changed in'), (lost, 'changed or gone from')] if count > 0 %}
            {% do warnings.append(count ~ (' row of ' if count == 1 else ' rows of ') ~ label ~ ' ' ~ what
                ~ ' the month that closed on ' ~ record.carried.as_of) %}
        {% endfor %}
        {% do warnings.append('the running balance of ' ~ label ~ ' does not go on from where the last month closed'
            ~ ', but from ' ~ tieout._figure_of(record, '_gap + (' ~ record.carried.balances[side] ~ ')',
            '(' ~ gap ~ ') as gap')) if gaps > 0 %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}


{# A query for the rows that no reader counted: those carried, and a difference in the books' opening. #}
{% macro _unread_rows(record, matched) %}
    {%- set closing = tieout._recorded_relation(record.carried, matched) -%}
    {%- set gap = tieout._recorded_opening_difference(record, matched, 'left') -%}
    select
        side,
        {{ tieout._carried_text('currency', tieout._columns_of(closing)) if record.currency
            else tieout._null_text() }} as currency,
        {{ tieout._cast('amount', record.amount_type) }} as amount
    from {{ closing }}
    where {{ tieout._is_brought_forward() }}
    {%- if gap %}
    union all
    select 'left', {{ tieout._typed_literal(record.carried.currency if record.currency else none, 'text') }}, _gap
    from ({{ gap }}) as gap
    {%- endif %}
{%- endmacro %}
