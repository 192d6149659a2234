{# A query with a row for each way to read each balance that a side states beside its transactions, the likeliest first:
   the figure's number, its place, kind and amount, the opening that it implies, and 1 if it is a closing balance.

   A figure stands where its date or its label puts it. One between rows, or with neither, may also stand where it is in
   its file, which may run backwards. Files follow each other by their first days. An undated balance may be that of the
   download's day, so it yields to a closing that is `given`. #}
{% macro _implied_openings(spec, side, lines, given) %}
    {%- set moved = 'case when _kind is null then _amount else 0 end' -%}
    {%- set day = 'case when _kind is null then _when end' -%}
    {%- set row = 'case when _kind is null then _row end' -%}
    {%- set kinds = ['opening balance', 'closing balance', 'balance', 'total']
        + ['undated balance'] * (side not in given.closing) -%}
with lines as (select * from {{ lines }}),

placed as (
    select
        *,
        sum({{ moved }}) over (partition by _file) as _whole,
        sum({{ moved }}) over (partition by _file order by _row) as _above,
        sum({{ moved }}) over (partition by _file order by _when) as _by_day,
        sum({{ moved }}) over (partition by _file, _when) as _of_day,
        coalesce(min({{ day }}) over (partition by _file), min(_when) over (partition by _file)) as _first_day,
        max({{ day }}) over (partition by _file) as _last_day,
        min({{ row }}) over (partition by _file) as _first_row,
        max({{ row }}) over (partition by _file) as _last_row
    from lines
),

directed as (
    select
        *,
        sum({{ moved }}) over (order by _first_day, _last_day, _file) - _whole as _earlier,
        dense_rank() over (order by _first_day desc, _last_day desc, _file desc) = 1 as _is_last_file,
        max(case when _row = _first_row then _when end) over (partition by _file) as _top_day,
        max(case when _row = _last_row then _when end) over (partition by _file) as _bottom_day
    from placed
),

each_figure as (
    {{ tieout._copied('(select * from directed where _kind in (' ~ tieout._literals(kinds) ~ '))', 2, '_column') }}
),

readings as (
    select
        *,
        case when _column = 1 then _balance else _amount end as _figure,
        case
            when _kind = 'undated balance' then case _way when 1 then _whole when 4 then 0 end
            when _way = 1 and _when is not null
                then _by_day - case when _kind = 'opening balance' then _of_day else 0 end
            when _way = 4 and _when is null and _kind = 'opening balance' then 0
            when _way = 4 and _when is null and _kind = 'closing balance' then _whole
            when _kind like '% balance' and not coalesce(_row between _first_row and _last_row, false) then null
            when _way = 2 and coalesce(_top_day <= _bottom_day, true) then _above
            when _way = 3 and _top_day >= _bottom_day then _whole - _above
        end as _before
    from ({{ tieout._copied('each_figure', 4, '_way') }}) as ways
    where _column = 1 or (_kind like '% balance' and (_balance is null or abs(_amount) not in (0, abs(_balance))))
),

figures as (
    select
        dense_rank() over (
            order by _kind = 'undated balance', _kind <> 'opening balance', _first_day, _file, _row, _column
        ) as _number,
        _way, _place, _kind, _figure,
        _figure - _earlier - _before as _opening,
        case
            when _kind = 'opening balance' then false
            when _kind = 'undated balance' then _is_last_file and _way = 1
            when _way = 1 then _when >= least(max(_last_day) over (), {{ tieout._typed_literal(spec.as_of, 'date') }})
            else _is_last_file and (_way = 4 or case when _way = 2 then _row > _last_row else _row < _first_row end)
        end as _is_end
    from readings
    where _figure is not null and _before is not null
    {{- tieout._statements_figures(spec, side) }}
)

select
    _number, _place, _kind,
    {{ tieout._money_text('_figure', spec.total_type) }},
    {{ tieout._money_text('_opening', spec.total_type) }},
    case when _is_end then 1 else 0 end
from figures
order by _number, _way
{%- endmacro %}


{# A bank's own format has checked each statement. Together they open as the first does and close as the last, of which
   later intraday rows are no part. #}
{% macro _statements_figures(spec, side) %}
    {%- set input = spec[side] -%}
    {%- set read = tieout._ask_plugin('statements', {'model': input.relation.render()})
        if input.own and tieout._has_plugin() else none -%}
    {%- set statements = tieout._export_kinds().is_settlement.statements(read) if read
        else tieout._loaded_statements(graph.nodes.get(input.id)) -%}
    {%- if statements %}
    union all
    select
        case when _way = 1 then -2 else -1 end,
        _way,
        'statement ' || coalesce(batch, '(no id)'),
        case when _way = 1 then 'opening balance' else 'closing balance' end,
        _figure,
        _figure - (
            select coalesce(sum(_amount), 0) from lines
            where _kind is null and (_way = 3 or (_way = 2 and _when <= closed_on))
        ),
        _way > 1
    from (
        select
            *,
            {{ tieout._cast(tieout._cast('case when _way = 1 then opening else closing end', spec.total_type),
                spec.amount_type) }}{{ ' * -1' if spec.negate in (side, 'both') }} as _figure,
            rank() over (order by closed_on, batch_number, page, sent, place) as _turn,
            rank() over (order by closed_on desc, batch_number desc, page desc, sent desc, place desc) as _from_end,
            min(concat(account, currency)) over () = max(concat(account, currency)) over () as _is_one_account
        from ({{ tieout._copied('(' ~ statements ~ ')', 3, '_way') }}) as ways
        where opening is not null
        {%- if tieout._find_column(input.columns, 'account') %}
            and account in (select account from {{ input.relation }} where _outcome is null)
            and account not in (select account from {{ input.relation }} where _reason = 'where')
        {%- endif %}
    ) as ordered
    where
        _is_one_account and case when _way = 1 then _turn else _from_end end = 1
        {#- A download's opening is worked out from its own closing. #}
        and not (_way = 1 and _from_end = 1 and unit = 'download')
    {%- endif -%}
{% endmacro %}
