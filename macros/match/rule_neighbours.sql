{# Gives each unit the `_lowest` and `_highest` unit of the other side that fits it. They are equal if only one does.

   Units fit if they are in one `partition` and, where the rule has leeway, within `reach` of each other by `measure`.
   A window's range spans one measure, so a row is copied for each further day or phrase that it could meet. #}
{% macro _neighbours(rule, step, block) %}
    {%- set is_shifted = rule.within and rule.tolerance -%}
    {%- set is_copied = rule.find or is_shifted -%}
    {%- set partition = (block + ['_is_eligible', '_sum' if not rule.tolerance, '_phrase' if rule.find,
        '_last + _shift' if is_shifted]) | select | join(', ') -%}
    {%- set measure, reach = ('_sum', rule.tolerance) if rule.tolerance
        else ('_last', rule.within.days) if rule.within else (none, none) -%}
    {%- set peers = 'partition by ' ~ partition ~ (', ' ~ measure if measure else '') -%}
    {%- set ends, over_peers = [('_lowest', 'min'), ('_highest', 'max')], 'over (' ~ peers ~ ')' -%}
    {%- set source = step ~ ('_probes' if is_copied else '_units') -%}
{{ tieout._probes(rule, step, rule.within.days if is_shifted else 0) ~ ',\n\n' if is_copied }}
    {%- if measure -%}
        {#- One row stands in for its equals, because a range over a crowd of them is slow. -#}
{{ step }}_peers as (
    select
        *,
        row_number() over ({{ peers }} order by _n) as _peer
        {%- for name, aggregate in ends %}{% for side in ('right', 'left') %},
        {{ aggregate }}(case when _side = '{{ side }}'{{ ' and _shift = 0' if is_shifted }} then _unit end)
            {{ over_peers }} as {{ name }}_{{ side }}
        {%- endfor %}{% endfor %}
    from {{ source }}
),

{{ step }}_near as (
    select
        *
        {%- for name, aggregate in ends %}{% for side in ('right', 'left') %},
        {{ aggregate }}(case when _peer = 1 then {{ name }}_{{ side }} end) over (
            partition by {{ partition }}, _peer
            order by {{ measure }} range between {{ reach }} preceding and {{ reach }} following
        ) as {{ name }}_{{ side }}_near
        {%- endfor %}{% endfor %}
    from {{ step }}_peers
),

{% endif -%}
{{ step }}_{{ 'met' if is_copied else 'neighbours' }} as (
    select
        *
        {%- for name, aggregate in ends %},
        case
            when not _is_eligible then null
            {%- for side, other in [('left', 'right'), ('right', 'left')] %}
            when _side = '{{ side }}' then {{ 'min({}_{}_near) {}'.format(name, other, over_peers) if measure
                else tieout._of_side(other, aggregate, '_unit', over_peers) }}
            {%- endfor %}
        end as {{ name }}{{ '_here' if is_copied }}
        {%- endfor %}
    from {{ step ~ '_near' if measure else source }}
)
    {%- if is_copied %},

{{ step }}_neighbours as (
    select * from (
        select
            *,
            {%- if rule.find %}
            min(case when _lowest_here is not null then _phrase end) over (partition by _n) as _found,
            {%- endif %}
            min(_lowest_here) over (partition by _n) as _lowest,
            max(_highest_here) over (partition by _n) as _highest
        from {{ step }}_met
    ) as gathered
    where _copy = 1
)
    {%- endif -%}
{% endmacro %}


{# A copy of each row for each day of the span, and of a text for each phrase in it of up to six words. A reference is
   thus found only as whole words, so that 41 is not found in 141. #}
{% macro _probes(rule, step, span) %}
    {%- set days, most_words, find = 2 * span + 1, 6, rule.find -%}
    {%- set phrase = tieout._quotient('(_copy - 1)', days) -%}
    {%- set copies -%}
        case
            when not _is_eligible then 1
            {%- if find %}
            when _side = '{{ find.text_side }}' then {{ tieout._word_count(find.alias) }} * {{ most_words * days }}
            {%- endif %}
            else {{ days }}
        end
    {%- endset -%}
{{ step }}_probes as (
    select
        *,
        {%- if find %}
        case
            when _side = '{{ find.text_side }}'
                then {{ tieout._word_run(find.alias, tieout._quotient(phrase, most_words) ~ ' + 1',
                    phrase ~ ' % ' ~ most_words ~ ' + 1') }}
            else {{ find.alias }}
        end as _phrase,
        {%- endif %}
        (_copy - 1) % {{ days }} - {{ span }} as _shift
    from ({{ tieout._copied(step ~ '_units', copies, '_copy') }}) as copies
)
{%- endmacro %}
