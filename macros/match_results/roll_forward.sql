{% macro roll_forward(matched=none, since=none) %}
    {%- set record = tieout._match_result('roll_forward', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('roll_forward', kwargs, ['since']) -%}
    {%- set start = tieout._typed_literal(record.as_of[:8] ~ '01' if since is none
        else tieout._moment('since', since)[:10], 'date') -%}
    {%- set groups = ['_side', '_currency'] + record.by_aliases -%}
    {%- set items = [] -%}
    {%- for name, condition in [
        ('opening', '_known_on < ' ~ start), ('new', 'not ' ~ tieout._is_true('_known_on < ' ~ start)),
        ('cleared', "_outcome = 'matched'"), ('closing', "_outcome = 'open'"),
    ] -%}
        {%- do items.append('count(' ~ tieout._when(condition, '1') ~ ') as ' ~ name ~ '_rows') -%}
        {%- do items.append(tieout._cast('coalesce(sum(' ~ tieout._when(condition, '_amount') ~ '), 0)',
            record.total_type) ~ ' as ' ~ name ~ '_amount') -%}
    {%- endfor -%}

with dated as (
    select
        *,
        case
            when _outcome = 'matched'
                then max({{ tieout._later('_known_on', '_decided_on') }}) over (partition by _match)
        end as _cleared_on
    from {{ matched }}
    where _outcome in ('matched', 'open')
)

select
    {{ tieout._list(['_side as side'] + record.by_items + ['_currency as currency', start ~ ' as since'] + items, 1) }}
from dated
where not {{ tieout._is_true('_cleared_on < ' ~ start) }}
group by {{ groups | join(', ') }}
{%- endmacro %}
