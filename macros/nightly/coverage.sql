{% macro coverage(compared=none) %}
    {%- set spec = tieout._result_spec('coverage', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set batch = tieout._judged_batch(compared) -%}
    {%- set checks = tieout._last_checks(batch, spec.options.get('shards') or 1) -%}
    {%- set rows = [] -%}
    {%- for side in ('left', 'right') -%}
        {%- for shard, check in checks.items() -%}
            {%- set counts = check.counts[side] if check else {} -%}
            {%- set cells = [] -%}
            {%- for value, type in [
                (side, 'text'), (spec[side].name, 'text'), (shard, 'integer'), (check and check.batch, 'text'),
                (check and (tieout._parsed(batch.as_of) - tieout._parsed(check.batch)).days, 'integer'),
                (tieout._rows_but(counts or batch.counts[side], ['dropped']), 'bigint'),
                (tieout._rows_but(counts, ['dropped', 'not_checked']), 'bigint'), (counts.get('matched', 0), 'bigint'),
            ] -%}
                {%- do cells.append(tieout._typed_literal(value, type)) -%}
            {%- endfor -%}
            {%- do rows.append('(' ~ cells | join(', ') ~ ')') -%}
        {%- endfor -%}
    {%- endfor -%}

with checks (side, input_name, shard, batch, age_days, source_rows, rows_checked, rows_verified) as (
    values
    {{ tieout._list(rows, 1) }}
)

select
    *,
    {{ tieout._cast('rows_verified', 'double') }} / nullif(rows_checked, 0) as share_of_checked,
    {{ tieout._cast('rows_verified', 'double') }} / nullif(source_rows, 0) as share_of_source
from checks
{%- endmacro %}


{# By shard, the last batch that counted; none for a shard that was never checked. #}
{% macro _last_checks(batch, shards) %}
    {% set checks = {}.fromkeys(range(1, shards + 1)) %}
    {% set runs = tieout._history('tieout_runs') %}
    {% set query %}
        select shard, batch, counts
        from (
            select
                coalesce(shard, 1) as shard, batch, counts,
                row_number() over (partition by coalesce(shard, 1) order by batch desc, run_number desc) as recency
            from ({{ tieout._counted_runs(batch.name) }}) as runs
            where coalesce(shards, 1) = {{ shards }} and batch <= {{ tieout._literal(batch.as_of) }}
        ) as counted
        where recency = 1
    {% endset %}
    {% for shard, as_of, counts in (run_query(query).rows if tieout._exists(runs) else []) %}
        {% do checks.update({shard | int: {'batch': as_of, 'counts': fromjson(counts)}}) %}
    {% endfor %}
    {% if batch.standing == 'counted' and batch.slice.get('shards', 1) == shards %}
        {% do checks.update({batch.slice.get('shard', 1): {'batch': batch.as_of, 'counts': batch.counts}}) %}
    {% endif %}
    {{ return(checks) }}
{% endmacro %}
