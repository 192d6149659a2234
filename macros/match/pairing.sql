{# One rule over the rows in the CTE `open`. Ends in the CTE `step`, which adds `_rule`, `_match` for rows that
   matched, and `_candidates` for those that could in more than one way.

   It uses windows and no join. A join would list every pair among equal items, and would read `open` three times,
   which on Spark triples the plan with each rule. A unit is a row, or a group of rows that match as one. #}
{% macro _paired(spec, rule, open, step) %}
    {%- set block = spec.block + rule.on -%}
    {%- set day = rule.within.day if rule.within else none -%}
    {%- set conditions = ['(' ~ tieout._any_is_there(rule.on) ~ ')'] if rule.on else [] -%}
    {%- do conditions.extend(tieout._each('@ is not null', ([day] if day else []) + ([rule.find.alias] if rule.find else []))) -%}
    {%- set is_eligible = conditions | join(' and ') or 'true' -%}
    {%- set group = 'over (partition by ' ~ (block + ['_side', '(' ~ is_eligible ~ ')']) | join(', ') ~ ')' -%}
    {%- set measures = {'_unit': ('_n', 'min'), '_sum': ('_amount', 'sum'), '_last': (day or '0', 'max'),
        '_first': (day or '0', 'min')} -%}
    {%- set items = [] -%}
    {%- for name, (value, aggregate) in measures.items() -%}
        {%- set grouped = aggregate ~ '(' ~ value ~ ') ' ~ group -%}
        {%- do items.append((value if not rule.group or value == '0' else grouped if rule.group == 'both'
            else tieout._case([("_side = '" ~ rule.group ~ "'", grouped)], value, none)) ~ ' as ' ~ name) -%}
    {%- endfor -%}
    {%- set is_doubtful = '_match is null and _lowest is not null'
        ~ (' and not _is_alone' if rule.group and rule.within else '') -%}
    {%- set alike = block + ([] if rule.tolerance else ['_sum']) + (['_found'] if rule.find else []) -%}
{{ step }}_units as (
    select
        {{ tieout._list(['*', '(' ~ is_eligible ~ ') as _is_eligible'] + items) }}
    from {{ open }}
),

{{ tieout._neighbours(rule, step, block) }},

{{ (tieout._oldest_first if rule.pick else tieout._only_partners)(rule, step, block) }},

{{ step }} as (
    select
        *,
        {{ tieout._literal(rule.name) }} as _rule,
        {{ 'cast(null as bigint)' if rule.pick else tieout._when(is_doubtful, 'min(' ~ tieout._when(is_doubtful, '_unit')
            ~ ') over (partition by ' ~ alike | join(', ') ~ ')') }} as _candidates
    from {{ step }}_paired
)
{%- endmacro %}


{# Gives each unit the `_lowest` and `_highest` unit of the other side that fits it. They are equal if only one does.
   A window's range spans one measure, so a row is copied for each further day or phrase that it could meet. #}
{% macro _neighbours(rule, step, block) %}
    {%- set span = rule.within.days if rule.within and rule.tolerance else none -%}
    {%- set is_copied = rule.find or span is not none -%}
    {%- set partition = block + ['_is_eligible'] + ([] if rule.tolerance else ['_sum']) + (['_phrase'] if rule.find else [])
        + (['_last + _shift'] if span is not none else []) -%}
    {%- set order, reach = ('_sum', rule.tolerance) if rule.tolerance else ('_last', rule.within.days) if rule.within
        else (none, none) -%}
    {%- set peers = 'over (partition by ' ~ (partition + ([order] if order else [])) | join(', ') -%}
    {%- set frame = order and 'over (partition by ' ~ partition | join(', ') ~ ', _peer order by ' ~ order ~ ' range between '
        ~ reach ~ ' preceding and ' ~ reach ~ ' following)' -%}
    {%- set equal, near, met = [], [], [] -%}
    {%- for name, aggregate in [('_lowest', 'min'), ('_highest', 'max')] -%}
        {%- set branches = [('not _is_eligible', 'null')] -%}
        {%- for side, other in [('left', 'right'), ('right', 'left')] -%}
            {%- set among_peers = aggregate ~ '(' ~ tieout._when("_side = '" ~ other ~ "'"
                ~ (' and _shift = 0' if span is not none else ''), '_unit') ~ ') ' ~ peers ~ ')' -%}
            {%- set column = name ~ '_' ~ other -%}
            {%- do equal.append(among_peers ~ ' as ' ~ column) -%}
            {%- do near.append(aggregate ~ '(' ~ tieout._when('_peer = 1', column) ~ ') ' ~ frame ~ ' as ' ~ column ~ '_near') -%}
            {%- do branches.append(("_side = '" ~ side ~ "'", 'min(' ~ column ~ '_near) ' ~ peers ~ ')' if order
                else among_peers)) -%}
        {%- endfor -%}
        {%- do met.append(tieout._case(branches) ~ ' as ' ~ name ~ ('_here' if is_copied else '')) -%}
    {%- endfor -%}
    {%- set source = step ~ ('_probes' if is_copied else '_units') -%}
    {%- if is_copied -%}
{{ tieout._probes(rule, step, span) }},

{% endif -%}
    {%- if order -%}
        {#- One row stands in for its equals, because a range over a crowd of them is slow. -#}
{{ step }}_peers as (
    select
        {{ tieout._list(['*', 'row_number() ' ~ peers ~ ' order by _n) as _peer'] + equal) }}
    from {{ source }}
),

{{ step }}_near as (
    select
        {{ tieout._list(['*'] + near) }}
    from {{ step }}_peers
),

{% endif -%}
{{ step }}_{{ 'met' if is_copied else 'neighbours' }} as (
    select
        {{ tieout._list(['*'] + met) }}
    from {{ step ~ '_near' if order else source }}
)
    {%- if is_copied %},

{{ step }}_gathered as (
    select
        *,
        min(_lowest_here) over (partition by _n) as _lowest,
        max(_highest_here) over (partition by _n) as _highest,
        {{ 'min(case when _lowest_here is not null then _phrase end) over (partition by _n)' if rule.find else 'null' }} as _found
    from {{ step }}_met
),

{{ step }}_neighbours as (
    select * from {{ step }}_gathered
    where _copy = 1
)
    {%- endif -%}
{% endmacro %}


{% macro _most_reference_words() %}{{ return(6) }}{% endmacro %}


{# A reference is found only as whole words, so that 41 is not found in 141. #}
{% macro _probes(rule, step, span) %}
    {%- set days, most = 2 * span + 1 if span is not none else 1, tieout._most_reference_words() -%}
    {%- set words = rule.find and rule.find.alias -%}
    {%- set is_text = rule.find and "_side = '" ~ rule.find.text_side ~ "'" -%}
    {%- set count = '(length(' ~ words ~ ') - length(replace(' ~ words ~ ", ' ', '')) + 1)" -%}
    {%- set copies = tieout._case([('not _is_eligible', '1')] + ([(is_text, count ~ ' * ' ~ most * days)] if rule.find else []),
        days | string, none) -%}
    {%- set phrase = tieout._cast('floor((_copy - 1) / ' ~ days ~ '.0)', 'integer') -%}
    {%- set start, length = tieout._cast('floor(' ~ phrase ~ ' / ' ~ most ~ '.0)', 'integer') ~ ' + 1', phrase ~ ' % ' ~ most
        ~ ' + 1' -%}
{{ step }}_copies as (
    select
        *,
        {{ tieout._count_up_to(copies) }} as _copy
    from {{ step }}_units
),

{{ step }}_probes as (
    select
        *,
        (_copy - 1) % {{ days }} - {{ span or 0 }} as _shift,
        {{ tieout._case([(is_text, tieout._word_run(words, start, length))], words) if rule.find else 'null' }} as _phrase
    from {{ step }}_copies
)
{%- endmacro %}


{# Two units match when each is the only one that fits the other. #}
{% macro _only_partners(rule, step, block) %}
    {%- set pair = 'over (partition by least(_unit, _lowest), greatest(_unit, _lowest), _lowest = _highest)' -%}
{{ step }}_paired as (
    select
        *,
        case
            when _lowest = _highest and {{ tieout._is_pair(rule, pair) }} then least(_unit, _lowest)
        end as _match
        {%- if rule.group and rule.within %},
        (_lowest = _highest and min(_side) {{ pair }} <> max(_side) {{ pair }}) as _is_alone
        {%- endif %}
    from {{ step }}_neighbours
)
{%- endmacro %}


{# Both sides are there and, in a group, every member is within the window of every row that it meets. #}
{% macro _is_pair(rule, pair) %}
    {% set conditions = ['min(_side) ' ~ pair ~ ' <> max(_side) ' ~ pair] %}
    {% for side, other in [('left', 'right'), ('right', 'left')] if rule.within and (rule.group or rule.pick) %}
        {% do conditions.append('max(' ~ tieout._when("_side = '" ~ side ~ "'", '_last') ~ ') ' ~ pair ~ ' - min('
            ~ tieout._when("_side = '" ~ other ~ "'", '_first') ~ ') ' ~ pair ~ ' <= ' ~ rule.within.days) %}
    {% endfor %}
    {{ return(conditions | join(' and ')) }}
{% endmacro %}


{# First in, first out, within each run of equal items that have no gap wider than the window. Each item of the scarcer
   side takes the first free `_slot` of the other that is not too old for it. The surplus is no doubt: the rule has said
   which items stay open. #}
{% macro _oldest_first(rule, step, block) %}
    {%- set days = rule.within.days if rule.within else 0 -%}
    {%- set equal = (block + ['_sum', '_lowest is null']) | join(', ') -%}
    {%- set run = 'over (partition by ' ~ equal ~ ', _run' -%}
    {%- set pair = run ~ ', _slot)' -%}
    {%- set too_old = [] -%}
    {%- for side, other in [('left', 'right'), ('right', 'left')] if rule.within -%}
        {%- do too_old.append(("_side = '" ~ side ~ "'", 'count(' ~ tieout._when("_side = '" ~ other ~ "'", '1') ~ ') ' ~ run
            ~ ' order by _last range between unbounded preceding and ' ~ (days + 1) ~ ' preceding)')) -%}
    {%- endfor -%}
{{ step }}_gaps as (
    select
        *,
        case when _last - lag(_last) over (partition by {{ equal }} order by _n) > {{ days }} then 1 else 0 end as _gap
    from {{ step }}_neighbours
),

{{ step }}_runs as (
    select
        *,
        sum(_gap) over (partition by {{ equal }} order by _n) as _run
    from {{ step }}_gaps
),

{{ step }}_turns as (
    select
        *,
        row_number() {{ run }}, _side order by _n) as _turn,
        {{ tieout._case(too_old, '0') }} as _too_old,
        (sum(case when _side = 'left' then 1 else -1 end) {{ run }}) < 0) = (_side = 'left') as _is_scarce
    from {{ step }}_runs
),

{{ step }}_slots as (
    select
        *,
        _turn + max(case when _is_scarce then _too_old + 1 - _turn else 0 end) {{ run }}, _side order by _n) as _slot
    from {{ step }}_turns
),

{{ step }}_paired as (
    select
        *,
        case when _lowest is not null and {{ tieout._is_pair(rule, pair) }} then min(_n) {{ pair }} end as _match
    from {{ step }}_slots
)
{%- endmacro %}
