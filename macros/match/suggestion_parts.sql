{# A deposit may hold only some of a day's open receipts. This looks for up to six that add up to the line, or to what
   the line lacks of the whole day, as two triples. With so many ways one may fit by chance, so no rule does it, and
   the way that picks fewest rows wins. Ends in the CTEs `parts`, with the likeliest for each line, and `part_rows`,
   where a part is a unit with the line's number negated. #}
{% macro _parts_of_days() -%}
day_lines as (
    select * from (
        select
            _line, _line_id, _unit, _size, _booked, _banked, _days,
            row_number() over (partition by _unit order by _days, _line) as _turn
        from candidates
        where (_is_unknown or _has_name) and _size between 3 and 30 and _days between 0 and 7
            and abs(_banked) < abs(_booked)
    ) as near
    where _turn <= 10
),

{# A row with the number 0 stands for none. -#}
day_rows as (
    select _unit, _n, _amount from unit_rows
    where _unit in (select _unit from day_lines)
    union all
    select distinct _unit, 0 as _n, 0 as _amount from day_lines
){{ tieout._heavy('day_rows') }},

day_triples {{ tieout._materialized() }} (
    select
        a._unit, a._n as _first, b._n as _second, c._n as _third,
        a._amount + b._amount + c._amount as _sum,
        sign(a._n) + sign(b._n) + sign(c._n) as _count
    from day_rows as a
    inner join day_rows as b on a._unit = b._unit and (a._n < b._n or a._n + b._n = 0)
    inner join day_rows as c on b._unit = c._unit and (b._n < c._n or b._n + c._n = 0)
),

halves as (
    select
        l.*, _first as _row_1, _second as _row_2, _third as _row_3, _count,
        case when _way = 1 then _banked else _booked - _banked end - _sum as _rest
    from ({{ tieout._copied('day_lines', 2, '_way') }}) as l
    inner join day_triples as p on l._unit = p._unit
),

ways as (
    select
        l.*,
        q._first as _row_4, q._second as _row_5, q._third as _row_6,
        l._count + q._count as _picked,
        case when _way = 1 then l._count + q._count else _size - l._count - q._count end as _taken
    from halves as l
    inner join day_triples as q on l._unit = q._unit and l._rest = q._sum and (_row_3 < q._first or _row_3 = 0)
),

parts {{ tieout._materialized() }} (
    select
        *,
        'Near in date: ' || {{ tieout._to_text(tieout._cast('_taken', 'integer')) }} || ' of the '
        || {{ tieout._to_text('_size') }} || ' open rows of one day add up to it' as _why,
        7 + _days / 1e2 as _doubt
    from (
        select
            *,
            row_number() over (
                partition by _line
                order by _picked, _size - _taken, _days, _unit, _way, _row_1, _row_2, _row_3, _row_4, _row_5, _row_6
            ) as _choice
        from ways
        where _taken > 1
    ) as chosen
    where _choice = 1
){{ tieout._heavy('parts') }},

part_rows as (
    select -p._line as _unit, r._n from parts as p
    inner join unit_rows as r on p._unit = r._unit
    where (r._n in (p._row_1, p._row_2, p._row_3, p._row_4, p._row_5, p._row_6)) = (p._way = 1)
)
{%- endmacro %}
