{# The CTEs `unit_rows`, with a row for each row of each unit, and `units`. #}
{% macro _open_units(record, matched) %}
    {%- set fee_words = (tieout._bank_items().values() | list + [tieout._bank_item_trimming()]) | join('|') -%}
    {%- set shared = record.rules[0].plain_on -%}
open_rows {{ tieout._materialized() }} (
    select
        _n, _side, _id, _amount, _date, _day, _fingerprint, _is_twin{{ ', _is_carried' if record.carried }},
        {{ tieout._list(record.block + tieout._numbered_names('_show_', record.show)) }},
        {%- if record.has_text %}
        _number, _manner, _other_account, _is_cheque,
        coalesce(_name_1, _own_name_1) as _name,
        _own_name_1 as _own_name,
        case when substr(_name_1, 1, 1) <> '!' then _name_1 end as _known_name,
        case when {{ tieout._has_word(tieout._bank_words('_text_1'), fee_words) }} then 'yes' end as _may_be_a_fee,
        {%- else %}
        {{ tieout._when(tieout._any_is_there(shared), tieout._as_one_key(shared))
            if shared else tieout._null_text() }} as _number,
        {{ tieout._list(tieout._each(tieout._null_text() ~ ' as @',
            ['_manner', '_other_account', '_name', '_own_name', '_known_name', '_may_be_a_fee'])) }},
        false as _is_cheque,
        {%- endif %}
        {{ tieout._as_one_key(record.block + ['sign(_amount)']) }} as _account
    from {{ matched }}
    where _outcome = 'open' and _amount <> 0 and _decision_status is distinct from 'applied'
),

{# Shape 1 is the row alone, 2 a day's rows of one name, and 3 a day's rows of one kind. -#}
shaped as (
    select *, case _shape when 2 then _name when 3 then coalesce(_manner, '') end as _shared
    from (
        {{ tieout._copied('open_rows', "case when _side = 'left' and not _is_twin then 3 else 1 end", '_shape') }}
    ) as copies
),

unit_rows {{ tieout._materialized() }} (
    select
        *,
        case
            when _shape = 1 then _n
            else min(_n) over (partition by _account, _shape, _shared, _day)
        end * 3 + _shape - 1 as _unit
    from shaped
    where _shape = 1 or _shared is not null
){{ tieout._heavy('unit_rows') }},

units as (
    select
        _unit, _side, _account, _shape,
        count(*) as _size,
        min({{ tieout._as_text('_id', record.id_type) }}) as _first_id,
        sum(_amount) as _sum,
        max(_day) as _day,
        max(case when _shape = 1 then _number end) as _number,
        max(case when _shape < 3 then _name end) as _name,
        max(case when _shape < 3 then _own_name end) as _own_name,
        max(case when _shape < 3 then _known_name end) as _known_name,
        max(_other_account) as _other_account,
        max(_may_be_a_fee) as _may_be_a_fee,
        max(case when {{ tieout._is_carried_difference() if record.carried else 'false' }} then 1 else 0 end)
            as _is_difference,
        max(case when _is_cheque then 1 else 0 end) as _is_a_cheque
    from unit_rows
    group by _unit, _side, _account, _shape
    having _shape = 1 or count(*) > 1
)
{%- endmacro %}


{# The CTE `candidates`: pairs of a right row and a left unit. #}
{% macro _near_units() %}
    {%- set digits = tieout._each(tieout._to_text("length(_digits) - length(replace(_digits, '@', ''))"),
        '123456789') -%}
probes as (
    select
        *,
        case _clue
            when 1 then _number
            when 2 then _name
            when 3 then {{ digits | join(' || ') }}
            when 4 then case when _shape = 3 or (_side = 'right' and _known_name is null) then '' end
            else ''
        end as _key
    from (
        {{ tieout._copied('(select *, ' ~ tieout._to_text('_sum') ~ ' as _digits from units)', 5, '_clue') }}
    ) as copies
),

ordered {{ tieout._materialized() }} (
    select
        *,
        count(case when _side = 'left' then 1 end) over (
            partition by _account, _clue, _key
            order by case when _clue in (3, 4) then 0 else _sum end, _day, _unit
        ) as _position
    from probes
    where _key is not null
),

candidates as (
    select distinct
        cast(r._unit / 3 as bigint) as _line,
        r._first_id as _line_id,
        l._unit, l._size, l._is_a_cheque,
        l._sum as _booked,
        r._sum as _banked,
        r._sum - l._sum as _difference,
        r._day - l._day as _days,
        coalesce(l._number = r._number, false) as _has_number,
        coalesce(l._name = r._name, false) as _has_name,
        coalesce(l._other_account <> r._other_account, false) as _has_other_account,
        (l._own_name is null or r._own_name is null) as _lacks_a_name,
        (r._known_name is null) as _is_unknown,
        (
            l._size = 1 and l._is_a_cheque = 0 and l._known_name is null
            and case
                when r._own_name in ('bankfees', 'bankinterest') then l._may_be_a_fee is not null
                else r._known_name is null
            end
        ) as _may_be_posted,
        coalesce(substr(l._own_name, 1, 1) = substr(r._own_name, 1, 1), false) as _starts_alike
    from ({{ tieout._copied("(select * from ordered where _side = 'right')", 8, '_step') }}) as r
    inner join ordered as l
        on
            r._account = l._account and r._clue = l._clue and r._key = l._key
            and r._position + r._step - 5 = l._position and l._side = 'left'
    where r._sum = l._sum or r._is_difference = 0
){{ tieout._heavy('candidates') }}
{%- endmacro %}
