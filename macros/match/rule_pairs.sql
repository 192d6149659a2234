{# The plain rule, also with `group` or `pick`. A unit is a row, or a group of rows that match as one.

   It uses windows and no join. A join would list every pair among equal items, and would read `open` three times,
   which on Spark triples the plan with each rule. #}
{% macro _paired(spec, rule, open, step) %}
    {%- set block, day = spec.block + rule.on, rule.within and rule.within.day -%}
    {%- set group = 'over (partition by ' ~ tieout._group_of(spec, rule) ~ ')' -%}
{{ step }}_units as (
    select
        *,
        {%- for name, aggregate, value in [
            ('_unit', 'min', '_n'), ('_sum', 'sum', '_amount'), ('_last', 'max', day), ('_first', 'min', day),
        ] %}
        {% if not (rule.group and value) -%}
        {{ value or 0 }}
        {%- elif rule.group == 'both' -%}
        {{ aggregate }}({{ value }}) {{ group }}
        {%- else -%}
        case when _side = '{{ rule.group }}' then {{ aggregate }}({{ value }}) {{ group }} else {{ value }} end
        {%- endif %} as {{ name }},
        {%- endfor %}
        {{ tieout._is_seen(rule) }}
        {%- if rule.per %} and (_side <> '{{ rule.group }}' or count(*) {{ group }} > 1){% endif %} as _is_eligible
    from {{ open }}
),

{{ tieout._neighbours(rule, step, block) }},

{{ tieout._oldest_first(rule, step, block) if rule.pick else tieout._only_partners(rule, step, block) }}
{%- endmacro %}


{# What the rows of a group share. `per` splits them further, and with no reference money in stays apart from money
   out. #}
{% macro _group_of(spec, rule) %}
    {{- (spec.block + rule.on) | join(', ') }}, _side, {{ tieout._is_seen(rule) }}
    {{- ', sign(_amount)' if rule.per and not rule.on }}
    {%- for name in rule.per %}, {{ {'date': '_day', 'business date': '_business_day', 'manner': '_manner'}[name] }}
    {%- endfor %}
{%- endmacro %}


{# Two units match when each is the only one that fits the other. #}
{% macro _only_partners(rule, step, block) %}
    {%- set pair = tieout._over_partners() -%}
    {%- set alike = block + ['_sum' if not rule.tolerance, '_found' if rule.find] | select | list -%}
{{ step }}_paired as (
    select
        *,
        case when _lowest = _highest and {{ tieout._is_pair(rule, pair) }} then least(_unit, _lowest) end as _match,
        (
            _lowest is not null
            {%- if rule.traits %}
            and (_lowest <> _highest or {{ tieout._nothing_against(rule, pair) }})
            {%- endif %}
            {%- if rule.group and rule.within %}
            and not (_lowest = _highest and min(_side) {{ pair }} <> max(_side) {{ pair }})
            {%- endif %}
        ) as _is_plausible
    from {{ step }}_neighbours
),

{{ step }} as (
    select
        *,
        case
            when _match is null and _is_plausible
                then min(case when _match is null and _is_plausible then _unit end) over (
                    partition by {{ alike | join(', ') }}
                )
        end as _candidates
    from {{ step }}_paired
)
{%- endmacro %}


{% macro _over_partners() -%}
    over (partition by least(_unit, _lowest), greatest(_unit, _lowest), _lowest = _highest)
{%- endmacro %}


{# First in, first out, within each run of equal items that have no gap wider than the window. Each item of the scarcer
   side takes the first free `_slot` of the other that is not too old for it. The surplus is no doubt: the rule has said
   which items stay open. #}
{% macro _oldest_first(rule, step, block) %}
    {%- set days = rule.within.days if rule.within else 0 -%}
    {%- set equal = 'partition by ' ~ block | join(', ') ~ ', _sum, _lowest is null' -%}
    {%- set pair = 'over (' ~ equal ~ ', _run, _slot)' -%}
    {%- set older = 'over ({}, _run order by _last range between unbounded preceding and {} preceding)'.format(
        equal, days + 1) -%}
{{ step }}_gaps as (
    select
        *,
        case when _last - lag(_last) over ({{ equal }} order by _last, _n) > {{ days }} then 1 else 0 end as _gap
    from {{ step }}_neighbours
),

{{ step }}_runs as (
    select
        *,
        sum(_gap) over ({{ equal }} order by _last, _n) as _run
    from {{ step }}_gaps
),

{{ step }}_turns as (
    select
        *,
        row_number() over ({{ equal }}, _run, _side order by _last, _n) as _turn,
        {{ tieout._of_other_side('count', 1, older) if rule.within else 0 }} as _too_old,
        (sum(case when _side = 'left' then 1 else -1 end) over ({{ equal }}, _run) < 0) = (_side = 'left') as _is_scarce
    from {{ step }}_runs
),

{{ step }}_slots as (
    select
        *,
        _turn + max(case when _is_scarce then _too_old + 1 - _turn else 0 end) over (
            {{ equal }}, _run, _side order by _last, _n
        ) as _slot
    from {{ step }}_turns
),

{{ step }} as (
    select
        *,
        case when _lowest is not null and {{ tieout._is_pair(rule, pair) }} then min(_n) {{ pair }} end as _match
    from {{ step }}_slots
)
{%- endmacro %}


{# Both sides are there, nothing speaks against them and, in a group, every member is within the window of every row
   that it meets. #}
{% macro _is_pair(rule, pair) -%}
    min(_side) {{ pair }} <> max(_side) {{ pair }}{{ ' and ' ~ tieout._nothing_against(rule, pair) if rule.traits }}
    {%- for side, other in [('left', 'right'), ('right', 'left')] if rule.within and (rule.group or rule.pick) %}
            and {{ tieout._of_side(side, 'max', '_last', pair) }}
            - {{ tieout._of_side(other, 'min', '_first', pair) }} <= {{ rule.within.days }}
    {%- endfor -%}
{% endmacro %}
