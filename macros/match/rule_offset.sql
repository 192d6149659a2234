{# A rule with `offset`: a posting, and the reversal that comes straight after it among rows that agree and are equally
   large. The first of those says which sign a posting has, so no row is both. A name alone will not do where the
   references differ, unless the text speaks of a reversal. #}
{% macro _offset(spec, rule, open, step) %}
    {%- set is_seen = tieout._is_seen(rule) ~ (" and _side = '{}'".format(rule.offset) if rule.offset != 'both') -%}
    {%- set alike -%}
        over (partition by {{ (spec.block + rule.on) | join(', ') }}, _side, abs(_amount), ({{ is_seen }}) order by _n)
    {%- endset -%}
{{ step }}_reversals as (
    select
        *,
        case
            when
                {{ is_seen }} and _amount <> first_value(_amount) {{ alike }} and _amount = -lag(_amount) {{ alike }}
                {%- if rule.within %}
                and {{ rule.within.due.day }} - lag({{ rule.within.due.day }}) {{ alike }} <= {{ rule.within.due.days }}
                {%- endif %}
                {%- if rule.similar and spec.text %}
                and (_is_reversal or _number is not distinct from lag(_number) {{ alike }})
                {%- endif %}
                then lag(_n) {{ alike }}
        end as _reverses
    from {{ open }}
),

{{ step }} as (
    select *, coalesce(_reverses, lead(_reverses) {{ alike }}) as _match from {{ step }}_reversals
)
{%- endmacro %}
