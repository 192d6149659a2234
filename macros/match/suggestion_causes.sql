{# The CTE `weighed`: why each candidate might belong, or NULL, and its `_doubt`, the least first. A `_cause` starts
   with its weight. #}
{% macro _weighed_candidates(type) %}
    {%- set gap, days = tieout._money_text('abs(_difference)', type), tieout._to_text('abs(_days)') -%}
signs as (
    select
        *,
        (_has_number or _has_name) as _is_known,
        (_has_number or _has_name or (_lacks_a_name and _is_unknown)) as _may_be_it,
        (_days between -5 and 10) as _is_near,
        (_has_number or coalesce(_days between -5 and 35, true)) as _is_timely,
        (abs(_difference) <= greatest(abs(_booked) * 0.05, least(abs(_booked) * 0.25, 50))) as _is_small
    from candidates
),

caused as (
    select
        *,
        case
            when _difference = 0 then case
                when _has_other_account and _may_be_it and _is_near then '3 the same amount, but another account'
                when _is_known and _is_a_cheque = 1 and _days > 10
                    then '0 a late cheque, cleared after ' || {{ days }} || ' days'
                when _is_known and _days > 10 then '1 the same amount, ' || {{ days }} || ' days later'
                when _is_known and _days < 0 then '2 the same amount, ' || {{ days }} || ' days earlier'
                when _is_known then '0 the same amount, which another row has too'
                when _is_unknown and (_lacks_a_name or _starts_alike) and _is_timely
                    then '0 the same amount, but the texts do not confirm it'
                when _is_unknown and _days between 0 and 5 then '3 the same amount, but another name'
                when _may_be_posted and _days between -35 and -1
                    then '4 the same amount, booked ' || {{ days }} || ' days later in other words'
            end
            when _may_be_it and _is_timely and {{ tieout._digits_transposed(
                tieout._map(tieout._money_text, ['_booked', '_banked'], type)) }} then '1 transposed digits'
            when
                _difference < 0 and _is_small
                and (_has_number or (_may_be_it and (_has_name or _size > 1) and _is_near))
                then '2 a fee of ' || {{ gap }} || case when _booked > 0 then ' taken off' else ' added' end
            when
                abs(_banked) < abs(_booked)
                and (_has_number or (_has_name and _size = 1 and _is_near and abs(_banked) * 2 >= abs(_booked)))
                then '4 a short payment, by ' || {{ gap }}
            when _has_number or (_has_name and _is_near and _is_small) then '4 an overpayment, by ' || {{ gap }}
        end as _cause
    from signs
),

weighed as (
    select
        *,
        case when _has_number then 'Same reference: ' when _has_name then 'Same name: ' else 'Near in date: ' end
        || case when _size > 1 then {{ tieout._to_text('_size') }} || ' rows together, ' else '' end
        || substr(_cause, 3) as _why,
        case when _has_number then 0 when _has_name then 5 else 8 end
        + {{ tieout._cast('substr(_cause, 1, 1)', 'integer') }}
        + least(abs({{ tieout._cast('_difference', 'double') }} / {{ tieout._cast('_booked', 'double') }}) * 10, 1)
        + least(coalesce(abs(_days), 0), 100) / 1e2 as _doubt
    from caused
)
{%- endmacro %}


{% macro _money_text(amount, type) -%}
    {{ tieout._replace_all(tieout._as_text(tieout._cast(amount, type), type), '(\\.\\d\\d\\d*?)0*$', '\\1') }}
{%- endmacro %}
