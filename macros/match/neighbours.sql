{# Gives each unit the `_lowest` and `_highest` unit of the other side that fits it. They are equal if only one does.

   Units fit if they are in one `partition` and, where the rule has leeway, within `reach` of each other by `measure`.
   A window's range spans one measure, so a row is copied for each further day or phrase that it could meet. #}
{% macro _neighbours(rule, step, block) %}
    {%- set span = rule.within.days if rule.within and rule.tolerance else none -%}
    {%- set is_copied = rule.find or span is not none -%}
    {%- set partition = block + ['_is_eligible', not rule.tolerance and '_sum', rule.find and '_phrase',
        span is not none and '_last + _shift'] | select | list -%}
    {%- set measure, reach = ('_sum', rule.tolerance) if rule.tolerance
        else ('_last', rule.within.days) if rule.within else (none, none) -%}
    {%- set peers = (partition + ([measure] if measure else [])) | join(', ') -%}
    {%- set unshifted = ' and _shift = 0' if span is not none else '' -%}
    {%- set ends = [('_lowest', 'min'), ('_highest', 'max')] -%}
    {%- set source = step ~ ('_probes' if is_copied else '_units') -%}
    {%- if is_copied -%}
{{ tieout._probes(rule, step, span) }},

{% endif -%}
    {%- if measure -%}
        {#- One row stands in for its equals, because a range over a crowd of them is slow. -#}
{{ step }}_peers as (
    select
        *,
        row_number() over (partition by {{ peers }} order by _n) as _peer
        {%- for name, aggregate in ends %}{% for side in ('right', 'left') %},
        {{ aggregate }}(case when _side = '{{ side }}'{{ unshifted }} then _unit end) over (
            partition by {{ peers }}
        ) as {{ name }}_{{ side }}
        {%- endfor %}{% endfor %}
    from {{ source }}
),

{{ step }}_near as (
    select
        *
        {%- for name, aggregate in ends %}{% for side in ('right', 'left') %},
        {{ aggregate }}(case when _peer = 1 then {{ name }}_{{ side }} end) over (
            partition by {{ partition | join(', ') }}, _peer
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
            when _side = '{{ side }}'
                {%- if measure %}
                then min({{ name }}_{{ other }}_near) over (partition by {{ peers }})
                {%- else %}
                then {{ aggregate }}(case when _side = '{{ other }}' then _unit end) over (partition by {{ peers }})
                {%- endif %}
            {%- endfor %}
        end as {{ name }}{{ '_here' if is_copied }}
        {%- endfor %}
    from {{ step ~ '_near' if measure else source }}
)
    {%- if is_copied %},

{{ step }}_gathered as (
    select
        *,
        min(_lowest_here) over (partition by _n) as _lowest,
        max(_highest_here) over (partition by _n) as _highest,
        {%- if rule.find %}
        min(case when _lowest_here is not null then _phrase end) over (partition by _n) as _found
        {%- else %}
        {{ tieout._null_text() }} as _found
        {%- endif %}
    from {{ step }}_met
),

{{ step }}_neighbours as (
    select * from {{ step }}_gathered
    where _copy = 1
)
    {%- endif -%}
{% endmacro %}


{# A copy of each row for each day of the span, and of a text for each phrase in it of up to six words. A reference is
   thus found only as whole words, so that 41 is not found in 141. #}
{% macro _probes(rule, step, span) %}
    {%- set days, most_words = 2 * span + 1 if span is not none else 1, 6 -%}
    {%- set words, text_side = (rule.find.alias, rule.find.text_side) if rule.find else (none, none) -%}
    {%- set copies = [('not _is_eligible', '1')] -%}
    {%- do copies.append(("_side = '" ~ text_side ~ "'",
        '(length(' ~ words ~ ') - length(replace(' ~ words ~ ", ' ', '')) + 1) * " ~ most_words * days)) if words -%}
    {%- set phrase = tieout._quotient('(_copy - 1)', days) -%}
    {%- set first_word = tieout._quotient(phrase, most_words) ~ ' + 1' -%}
{{ step }}_copies as (
    {{ tieout._copied(step ~ '_units', tieout._case(copies, days | string, none), '_copy') }}
),

{{ step }}_probes as (
    select
        *,
        (_copy - 1) % {{ days }} - {{ span or 0 }} as _shift,
        {%- if words %}
        case
            when _side = '{{ text_side }}'
                then {{ tieout._word_run(words, first_word, phrase ~ ' % ' ~ most_words ~ ' + 1') }}
            else {{ words }}
        end as _phrase
        {%- else %}
        {{ tieout._null_text() }} as _phrase
        {%- endif %}
    from {{ step }}_copies
)
{%- endmacro %}
