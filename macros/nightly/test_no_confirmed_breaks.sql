{% macro _no_confirmed_breaks(summary, breaks, max_age_days=none, unknown={}) %}
    {%- call(spec) tieout._when_built(tieout._tested_spec, 'no_confirmed_breaks',
        dict(unknown, max_age_days=max_age_days)) -%}
    {%- do tieout._outputs_of(spec.compared_node, [breaks], ['breaks'], 'no_confirmed_breaks.breaks') -%}
    {%- set unexcused, result = tieout._unexcused(spec.compared_node), tieout._results_of(spec.compared_node)[0] -%}
    {%- if unexcused -%}
{{ unexcused }}
    {%- elif result.standing == 'late' and result.discrepancies -%}
        {%- do tieout._say(spec.batch.name ~ ': the batch ' ~ spec.batch.as_of ~ ' is older than ' ~ spec.batch.later
            ~ ', so its differences cannot be followed as breaks. They fail at once.') -%}
select * from {{ summary }}
where outcome not in ('matched', 'dropped', 'not_checked')
    {%- else -%}
select * from {{ breaks }}
where status = 'confirmed'{{ ' and age_days > ' ~ max_age_days if max_age_days is not none }}
    {%- endif -%}
    {%- endcall -%}
{%- endmacro %}
