{% macro coverage(compared=none) %}
    {%- do tieout._configure('coverage') -%}
    {%- call(spec) tieout._when_built(tieout._spec_of, compared) -%}
    {%- do tieout._prepare_session() -%}
    {%- set batch = tieout._judged_batch(compared) -%}
    {%- set checks = tieout._last_checks(batch, spec.options.get('shards') or 1) -%}

with checks (side, input_name, shard, batch, age_days, source_rows, rows_checked, rows_verified) as (
    values
    {%- for side in ('left', 'right') %}
    {%- for shard, (as_of, both) in checks.items() %}
    {%- set counts = both[side] or {} %}
    (
        {{ tieout._typed_literal(side, 'text') }},
        {{ tieout._typed_literal(spec[side].name, 'text') }},
        {{ tieout._typed_literal(shard, 'integer') }},
        {{ tieout._typed_literal(as_of, 'text') }},
        {{ tieout._typed_literal(as_of and tieout._seconds_from(as_of, batch.as_of) // 86400, 'integer') }},
        {{ tieout._typed_literal(tieout._rows_but(counts or batch.counts[side], ['dropped']), 'bigint') }},
        {{ tieout._typed_literal(tieout._rows_but(counts, ['dropped', 'not_checked']), 'bigint') }},
        {{ tieout._typed_literal(counts.get('matched', 0), 'bigint') }}
    ){{ ',' if side == 'left' or not loop.last }}
    {%- endfor %}
    {%- endfor %}
)

select
    *,
    {{ tieout._cast('rows_verified', 'double') }} / nullif(rows_checked, 0) as share_of_checked,
    {{ tieout._cast('rows_verified', 'double') }} / nullif(source_rows, 0) as share_of_source
from checks
    {%- endcall -%}
{%- endmacro %}


{# By shard, the last batch that counted, if any, and its counts. #}
{% macro _last_checks(batch, shards) %}
    {% set checks = {}.fromkeys(range(1, shards + 1), (none, {})) %}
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
    {% for shard, as_of, counts in (run_query(query).rows if tieout._exists(tieout._history('tieout_runs')) else []) %}
        {% do checks.update({shard | int: (as_of, fromjson(counts))}) %}
    {% endfor %}
    {% if batch.standing == 'counted' and batch.slice.get('shards', 1) == shards %}
        {% do checks.update({batch.slice.get('shard', 1): (batch.as_of, batch.counts)}) %}
    {% endif %}
    {{ return(checks) }}
{% endmacro %}
