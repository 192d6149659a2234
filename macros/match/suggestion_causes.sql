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
        ('_difference = 0 and _has_other_account and ' ~ may_be_it ~ ' and ' ~ is_near,
            "'the same amount, but another account'", 3),
        ('_difference = 0 and ' ~ is_known ~ ' and _is_a_cheque = 1 and _days > 10',
            "'a late cheque, cleared after ' || " ~ days ~ " || ' days'", 0),
        ('_difference = 0 and ' ~ is_known ~ ' and _days > 10',
            "'the same amount, ' || " ~ days ~ " || ' days later'", 1),
        ('_difference = 0 and ' ~ is_known ~ ' and _days < 0',
            "'the same amount, ' || " ~ days ~ " || ' days earlier'", 2),
        ('_difference = 0 and ' ~ is_known, "'the same amount, which another row has too'", 0),
        ('_difference <> 0 and ' ~ may_be_it ~ ' and ' ~ is_timely ~ ' and ' ~ is_swapped, "'transposed digits'", 1),
        ('_difference < 0 and ' ~ is_small ~ ' and (_has_number or (' ~ may_be_it ~ ' and (_has_name or _size > 1) and '
            ~ is_near ~ '))',
            "'a fee of ' || " ~ size ~ " || case when _booked > 0 then ' taken off' else ' added' end", 2),
        ('_difference = 0 and _is_unknown and (_lacks_a_name or _starts_alike) and ' ~ is_timely,
            "'the same amount, but the texts do not confirm it'", 0),
        ('abs(_banked) < abs(_booked) and (_has_number or (_has_name and _size = 1 and ' ~ is_near
            ~ ' and abs(_banked) * 2 >= abs(_booked)))', "'a short payment, by ' || " ~ size, 4),
        ('_difference <> 0 and (_has_number or (_has_name and ' ~ is_near ~ ' and ' ~ is_small ~ '))',
            "'an overpayment, by ' || " ~ size, 4),
        ('_difference = 0 and _is_unknown and _days between 0 and 5', "'the same amount, but another name'", 3),
        ('_difference = 0 and _may_be_posted and _days between -35 and -1',
            "'the same amount, booked ' || " ~ days ~ " || ' days later in other words'", 4),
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
        + least(coalesce(abs(_days), 0), 100) / 1e2 as _doubt
    from caused
)
{%- endmacro %}


{% macro _money_text(amount, type) %}
    {{ return(tieout._replace_all(tieout._as_text(tieout._cast(amount, type), type), '(\\.\\d\\d\\d*?)0*$', '\\1')) }}
{% endmacro %}
