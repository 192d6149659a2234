{# The columns key_0, key_1 and so on, as the results spell a key. #}
{% macro _key_column_texts(spec) %}
    {{ return(tieout._kept_texts(spec, tieout._each('key_@', range(spec.key | length) | map('string')))) }}
{% endmacro %}


{# A query for the verdict on each key that the inputs hold. `finals` is each side's condition for a row in its final
   state. A key's `picture` changes when a row that disagrees does. #}
{% macro _key_verdicts(spec, compared, finals) %}
    {%- set ids = tieout._numbered_names('_id_', spec.key) -%}
    {%- set texts = tieout._kept_texts(spec, tieout._each('f.@', ids)) -%}
    {%- set ranks = ['rejected', 'held', 'duplicate_key', 'left_only', 'right_only', 'different', 'failed_check'] -%}
with fetched_rows as (
    {%- for side in ('left', 'right') %}
    select
        {{ tieout._list(tieout._named(tieout._input_ids(spec, side), ids)) }},
        case when _outcome is distinct from 'dropped' then '{{ side }}' end as _side,
        {{ tieout._bracketed(finals[side]) }} is true or _outcome is not distinct from 'rejected' as _is_final
    from {{ tieout._recorded_relation(spec[side].record, compared) }}
    {%- if loop.first %}
    union all
    {%- endif %}
    {%- endfor %}
),

fetched_keys as (
    select
        {{ tieout._list(ids) }},
        count(distinct _side) as _sides,
        bool_or(_is_final) as _is_final
    from fetched_rows
    group by all
),

exceptions as (
    select
        {{ tieout._list(tieout._named(tieout._key_ids(spec, tieout._kept_keys(spec)), ids)) }},
        {{ tieout._pair_outcome() }} as _finding,
        coalesce(_left_reason, _right_reason) as _reason,
        {{ tieout._md5('cast(_pair as text)') }} as _picture
    from {{ compared }} as _pair
    where coalesce(_left_outcome, _right_outcome) not in ('matched', 'dropped')
),

findings as (
    select
        {{ tieout._list(ids) }},
        min_by(_finding, list_position([{{ tieout._literals(ranks) }}], _finding)) as _finding,
        min(_reason) as _reason,
        {{ tieout._md5('string_agg(_picture order by _picture)') }} as _picture
    from exceptions
    group by all
)

select
    coalesce(e._finding, case f._sides when 2 then 'matched' when 0 then 'dropped' end) as outcome,
    e._reason as reason,
    e._picture as picture,
    f._is_final or f._sides = 0 as is_final,
    {{ tieout._list(texts, 1) }}
from fetched_keys as f
left join findings as e on {{ tieout._all_join(tieout._each('f.@', ids), tieout._each('e.@', ids)) | join(' and ') }}
{%- endmacro %}
