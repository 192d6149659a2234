{# What no rule could prove. A unit is an open left row, or a day's open rows that might go to the bank as one. Each open
   right row meets the few units that are nearest to it in amount and date under each kind of `_clue`, so no crowd is
   ever listed in pairs. #}
{% macro suggestions(matched=none) %}
    {%- set record = tieout._match_result('suggestions', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._expect('rules' in record, matched.identifier, 'from an earlier tieout', 'built again') -%}
    {%- set id = tieout._as_text('o._id', record.id_type) -%}

with {{ tieout._open_units(record, matched) }},

{{ tieout._near_units(record) }},

{{ tieout._weighed_candidates(record) }},

ranked as (
    select
        *,
        row_number() over (partition by _line order by _left_rank, _doubt, _unit) as _rank
    from (
        select
            *,
            row_number() over (partition by _unit order by _doubt, _line) as _left_rank
        from weighed
        where _why is not null
    ) as kept
),

seats as (
    select
        _line,
        _rank,
        _why,
        _difference,
        _line_id,
        case when _seat = 1 then _unit else _line * 3 end as _unit
    from (select *, {{ tieout._count_up_to(2) }} as _seat from ranked where _rank <= 3) as seated
)

select
    s._line_id || '#' || {{ tieout._cast('s._rank', 'text') }} as suggestion_id,
    {{ tieout._cast('s._rank', 'integer') }} as {{ tieout._identifier('rank') }},
    s._why as why,
    o._side as side,
    {{ tieout._list([id ~ ' as id'] + record.by_items, 1) }},
    o._currency as currency,
    o._amount as amount,
    o._date as {{ tieout._identifier('date') }},
    {{ tieout._cast('s._difference', record.total_type) }} as difference,
    {{ tieout._list(['o._fingerprint as fingerprint'] + record.show_items, 1) }}
from seats as s
inner join unit_rows as o on s._unit = o._unit
{%- endmacro %}


{# The CTEs `unit_rows`, with a row for each row of each unit, and `units`. #}
{% macro _open_units(record, matched) %}
    {%- set account = record.block + ['sign(_amount)'] -%}
    {%- set clues = {'_number': '_number', '_name': 'coalesce(_name_1, _own_name_1)', '_own_name': '_own_name_1',
        '_known_name': '_name_1', '_kind': '_manner', '_is_a_cheque': '_is_cheque'} -%}
    {%- if not record.has_text -%}
        {%- set shared = record.rules[0].plain_on -%}
        {%- set clues = dict({}.fromkeys(clues, tieout._null_text()), _is_a_cheque='false',
            _number=tieout._when(tieout._any_is_there(shared),
                tieout._one_text(tieout._each(tieout._cast('@', 'text'), shared))) if shared else tieout._null_text()) -%}
    {%- endif -%}
open_rows {{ tieout._materialized() }} (
    select
        {{ tieout._list(['_n', '_side', '_id', '_amount', '_date', '_day', '_business_day', '_fingerprint', '_is_twin']
            + record.block + tieout._numbered_names('_show_', record.show)
            + tieout._named(clues.values(), clues | list)) }},
        {{ tieout._one_text(tieout._each(tieout._cast('@', 'text'), account)) }} as _account
    from {{ matched }}
    where _outcome = 'open' and _amount <> 0 and _decision_status is distinct from 'applied'
),

{# Shape 1 is the row alone, 2 a day's rows of one name, and 3 a day's rows of one kind. -#}
shaped as (
    select
        *,
        case _shape when 2 then _name when 3 then coalesce(_kind, '') end as _shared
    from (
        select *, {{ tieout._count_up_to("case when _side = 'left' and not _is_twin then 3 else 1 end") }} as _shape
        from open_rows
    ) as copies
),

unit_rows {{ tieout._materialized() }} (
    select
        *,
        case
            when _shape = 1 then _n
            else min(_n) over (partition by _account, _shape, _shared, _business_day)
        end * 3 + _shape - 1 as _unit
    from shaped
    where _shape = 1 or _shared is not null
),

units as (
    select
        _unit,
        _side,
        _account,
        _shape,
        count(*) as _size,
        min({{ tieout._as_text('_id', record.id_type) }}) as _first_id,
        sum(_amount) as _sum,
        max(_day) as _day,
        max(case when _shape = 1 then _number end) as _number,
        max(case when _shape < 3 then _name end) as _name,
        max(case when _shape < 3 then _own_name end) as _own_name,
        max(case when _shape < 3 then _known_name end) as _known_name,
        max(case when _is_a_cheque then 1 else 0 end) as _is_a_cheque
    from unit_rows
    group by _unit, _side, _account, _shape
    having _shape = 1 or count(*) > 1
)
{%- endmacro %}


{# The CTE `candidates`: pairs of a right row and a left unit. #}
{% macro _near_units(record) %}
    {%- set run = 'partition by _account, _clue, _key' -%}
    {%- set digits = [] -%}
    {%- for digit in range(1, 10) -%}
        {%- do digits.append(tieout._cast("length(_digits) - length(replace(_digits, '" ~ digit ~ "', ''))", 'text')) -%}
    {%- endfor -%}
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
        select *, {{ tieout._cast('_sum', 'text') }} as _digits, {{ tieout._count_up_to(5) }} as _clue
        from units
    ) as copies
),

ordered {{ tieout._materialized() }} (
    select
        *,
        count(case when _side = 'left' then 1 end) over (
            {{ run }} order by case when _clue in (3, 4) then 0 else _sum end, _day, _unit
        ) as _position
    from probes
    where _key is not null
),

candidates as (
    select distinct
        {{ tieout._cast('r._unit / 3', 'bigint') }} as _line,
        r._first_id as _line_id,
        l._unit,
        l._size,
        l._sum as _booked,
        r._sum as _banked,
        r._sum - l._sum as _difference,
        r._day - l._day as _days,
        l._is_a_cheque,
        coalesce(l._number = r._number, false) as _has_number,
        coalesce(l._name = r._name, false) as _has_name,
        (l._own_name is null or r._own_name is null) as _lacks_a_name,
        (r._known_name is null) as _is_unknown,
        (
            l._own_name is not null and r._own_name is not null
            and left(l._own_name, 1) = left(r._own_name, 1)
        ) as _starts_alike
    from (
        select *, {{ tieout._count_up_to(8) }} as _step from ordered
        where _side = 'right'
    ) as r
    inner join ordered as l
        on
            r._account = l._account and r._clue = l._clue and r._key = l._key
            and r._position + r._step - 5 = l._position and l._side = 'left'
)
{%- endmacro %}


{# The CTE `weighed`: why each candidate might belong, or NULL, and its `_doubt`, the least first. #}
{% macro _weighed_candidates(record) %}
    {%- set type = record.total_type -%}
    {%- set size = tieout._money_text('abs(_difference)', type) -%}
    {%- set is_near, is_known = '_days between -5 and 10', '(_has_number or _has_name)' -%}
    {%- set is_swapped = tieout._digits_transposed([tieout._money_text('_booked', type),
        tieout._money_text('_banked', type)]) -%}
    {%- set is_small = 'abs(_difference) <= greatest(abs(_booked) * 0.05, least(abs(_booked) * 0.25, 50))' -%}
    {%- set may_be_it = '(' ~ is_known ~ ' or (_lacks_a_name and _is_unknown))' -%}
    {%- set is_timely = '(_has_number or coalesce(_days between -5 and 35, true))' -%}
    {%- set days = tieout._cast('abs(_days)', 'text') -%}
    {%- set causes = [
        ('_difference = 0 and ' ~ is_known ~ ' and _is_a_cheque = 1 and _days > 10',
            "'a late cheque, cleared after ' || " ~ days ~ " || ' days'", 0),
        ('_difference = 0 and ' ~ is_known ~ ' and _days > 10', "'the same amount, ' || " ~ days ~ " || ' days later'", 1),
        ('_difference = 0 and ' ~ is_known ~ ' and _days < 0', "'the same amount, ' || " ~ days ~ " || ' days earlier'", 2),
        ('_difference = 0 and ' ~ is_known, "'the same amount, which another row has too'", 0),
        ('_difference <> 0 and ' ~ may_be_it ~ ' and ' ~ is_timely ~ ' and ' ~ is_swapped, "'transposed digits'", 1),
        ('_difference < 0 and ' ~ is_small ~ ' and (_has_number or (' ~ may_be_it ~ ' and (_has_name or _size > 1) and '
            ~ is_near ~ '))', "'a fee of ' || " ~ size ~ " || case when _booked > 0 then ' taken off' else ' added' end", 2),
        ('_difference = 0 and _is_unknown and (_lacks_a_name or _starts_alike) and coalesce(_days between -5 and 35, true)',
            "'the same amount, but the texts do not confirm it'", 0),
        ('abs(_banked) < abs(_booked) and (_has_number or (_has_name and _size = 1 and ' ~ is_near
            ~ ' and abs(_banked) * 2 >= abs(_booked)))', "'a short payment, by ' || " ~ size, 4),
        ('_difference <> 0 and (_has_number or (_has_name and ' ~ is_near ~ ' and ' ~ is_small ~ '))',
            "'an overpayment, by ' || " ~ size, 4),
        ('_difference = 0 and _is_unknown and _days between 0 and 5', "'the same amount, but another name'", 3),
    ] -%}
    {%- set words, weights = [], [] -%}
    {%- for condition, text, weight in causes -%}
        {%- do words.append(('_cause = ' ~ loop.index, text)) -%}
        {%- do weights.append(('_cause = ' ~ loop.index, weight | string)) -%}
    {%- endfor -%}
caused as (
    select
        *,
        {{ tieout._case(zip(causes | map('first'), range(1, causes | length + 1)) | list) }} as _cause
    from candidates
),

weighed as (
    select
        *,
        case when _has_number then 'Same reference: ' when _has_name then 'Same name: ' else 'Near in date: ' end
        || case when _size > 1 then {{ tieout._cast('_size', 'text') }} || ' rows together, ' else '' end
        || {{ tieout._case(words) }} as _why,
        case when _has_number then 0 when _has_name then 5 else 8 end
        + {{ tieout._case(weights) }}
        + least(abs({{ tieout._cast('_difference', 'double') }} / {{ tieout._cast('_booked', 'double') }}) * 10, 1)
        + least(coalesce(abs(_days), 0), 100) / 100.0 as _doubt
    from caused
)
{%- endmacro %}


{% macro _money_text(amount, type) %}
    {{ return(tieout._replace_all(tieout._as_text(tieout._cast(amount, type), type), '(\\.\\d\\d\\d*?)0*$', '\\1')) }}
{% endmacro %}
