{# Follows the rows from each stage to the next. Ends in the CTE `events`, with one row for each row
   removed, row added and value changed. The ledger sums it, and the audit trail lists it. #}
{% macro _events(spec) %}
    {%- set selects = [] -%}
    {%- set row = tieout._numbered_names('_key_', spec.key) + ['_amount', '_currency', '_content', '_file', '_row'] -%}
    {%- for before, after in zip(spec.stages, spec.stages[1:]) -%}
        {%- set stage = dict(after, row=row, aliases=after.shared | map(attribute='alias') | list,
            rounds=tieout._rounds(after.shared)) -%}
        {%- do selects.extend(tieout._stage_events(spec, stage)) -%}
{{ tieout._expected_and_found(spec, before, stage) }},

{{ tieout._followed(stage) }}
    {%- endfor -%}
{{ tieout._union_cte('events', selects) }}
{%- endmacro %}


{# The rows that the rules lead one to expect (side 0), beside those that the stage has (side 1). #}
{% macro _expected_and_found(spec, before, stage) %}
    {%- set cte, texts = stage.cte, tieout._exact_texts(before.columns) -%}
    {%- set copies = stage.fan_out
        and 'coalesce(' ~ tieout._cast(tieout._bracketed(stage.fan_out.values() | first), 'bigint') ~ ', 1)' -%}
    {%- set window = 'partition by ' ~ texts | join(', ')
        ~ ' order by ' ~ (before.provenance or texts[:1]) | join(', ') -%}
    {%- set kept = 'select * from ' ~ cte ~ '_ruled\n    where _rule is null' -%}
{{ cte }}_before as (
    select
        *,
        {{ 'row_number() over (' ~ window ~ ')' if stage.drop_repeats else 1 }} as _repeat
    from {{ before.relation }}
),

{{ cte }}_ruled as (
    select
        {{- tieout._followed_columns(spec, before, stage.shared, 'before') }},
        case
            when _repeat > 1 then 'repeat'
            {%- for name, sql in stage.drop.items() %}
            when {{ tieout._bracketed(sql) }} then {{ tieout._literal(name) }}
            {%- endfor %}
            {%- for name in stage.fan_out %}
            when {{ copies }} < 1 then {{ tieout._literal(name) }}
            {%- endfor %}
        end as _rule,
        {{ copies or 1 }} as _copies
    from {{ cte }}_before
),

{{ cte }}_expected as (
    {{ tieout._copied('(' ~ kept ~ ')', '_copies', '_nth') if copies else kept }}
),

{{ cte }}_round_0 as (
    select
        0 as _side,
        {{ tieout._list(stage.aliases + stage.row) }}
    from {{ cte }}_expected
    union all
    select
        1 as _side,
        {{- tieout._followed_columns(spec, stage, stage.shared, 'after') }}
    from {{ stage.relation }}
)
{%- endmacro %}


{# The shared columns as they are `when`, then a stage's `row`. #}
{% macro _followed_columns(spec, stage, shared, when) %}
        {%- for column in shared %}
        {%- set value = tieout._widen(tieout._identifier(column[when].name), column[when].type, column.type) %}
        {{ tieout._exact_text(tieout._as_text(value, column.type)) }} as {{ column.alias }},
        {%- endfor %}
        {%- for column, type in zip(stage.key, spec.key_types) %}
        {{ tieout._widen(tieout._identifier(column.name), column.type, type) }} as _key_{{ loop.index }},
        {%- endfor %}
        {{ stage.amount }} as _amount,
        {{ stage.currency }} as _currency,
        {{ tieout._row_as_json(stage.columns) }} as _content,
        {{ tieout._to_text('_file' if '_file' in stage.provenance else 'null') }} as _file,
        {{ tieout._cast('_row' if '_row' in stage.provenance else 'null', 'bigint') }} as _row
{%- endmacro %}


{# Rows pair in rounds: those that are identical, then those alike but for the declared changes, then
   those with one key. Each round leaves the rows that are still open to the next. #}
{% macro _rounds(shared) %}
    {% set rounds = [] %}
    {% for columns in (shared, shared | rejectattr('why') | list, shared | selectattr('is_key') | list) %}
        {% do rounds.append(columns) if columns and columns not in rounds %}
    {% endfor %}
    {{ return(rounds) }}
{% endmacro %}


{% macro _followed(stage) %}
    {%- for columns in stage.rounds -%}
        {%- set cte, round, alike = stage.cte, loop.index, columns | map(attribute='alias') | list -%}
        {%- set pair = 'partition by ' ~ alike | join(', ') ~ ', _copy' -%}
        {%- set order = tieout._each('@ nulls last', stage.aliases + ['_file', '_row', '_content']) -%}
        {#- Rows that have nothing in common but a missing key are not one row. -#}
        {%- set has_key = ' and (' ~ tieout._any_present(alike) ~ ')'
            if round > 1 and not columns | rejectattr('is_key') | list -%}
{{ cte }}_numbered_{{ round }} as (
    select
        {{ tieout._list(['_side'] + stage.aliases + stage.row) }},
        row_number() over (partition by _side, {{ alike | join(', ') }} order by {{ order | join(', ') }}) as _copy
    from {{ cte }}_round_{{ round - 1 }}{{ '\n    where not _is_paired' if round > 1 }}
),

{{ cte }}_round_{{ round }} as (
    select
        *,
        (count(*) over ({{ pair }}) = 2{{ has_key }}) as _is_paired
        {%- for value in stage.aliases + ['_amount', '_currency'] if round > 1 %},
        lead({{ value }}) over ({{ pair }} order by _side) as _new{{ value }}
        {%- endfor %}
    from {{ cte }}_numbered_{{ round }}
){{ tieout._heavy(cte ~ '_round_' ~ round) if loop.last }},

{% endfor -%}
{% endmacro %}


{% macro _stage_events(spec, stage) %}
    {% set last = 'round_' ~ stage.rounds | length %}
    {% set events = [
        dict(action='removed', cte='ruled', where='_rule is not null', reason='_rule'),
        dict(action='removed', cte=last, where='_side = 0 and not _is_paired', lost='_amount'),
        dict(action='added', cte=last, where='_side = 1 and not _is_paired', gained='_amount'),
    ] %}
    {% for name in stage.fan_out %}
        {% do events.append(dict(action='added', cte='expected', where='_nth > 1', reason=tieout._literal(name))) %}
    {% endfor %}
    {% for round in range(2, stage.rounds | length + 1) %}
        {% for column in stage.shared if column not in stage.rounds[round - 1] %}
            {% do events.append(dict(
                action='changed', cte='round_' ~ round, column=column,
                where='_side = 0 and _is_paired and ({0} is distinct from _new{0})'.format(column.alias),
                reason=column.why and tieout._literal(column.why),
                lost=column.is_total and '_amount', gained=column.is_total and '_new_amount'
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(tieout._map(tieout._event, events, spec, stage)) }}
{% endmacro %}


{# With no `reason`, the event is unexplained, and the total has `lost` one amount and `gained` another. #}
{% macro _event(event, spec, stage) -%}
    {%- set blank, column = tieout._null_text(), event.column -%}
    select
        {{ stage.position }} as _position,
        {{ tieout._literal(stage.name) }} as _stage,
        '{{ event.action }}' as _action,
        {{ event.reason or blank }} as _reason,
        {{ tieout._cast(event.lost or 'null', spec.total_type) }} as _lost,
        {{ tieout._cast(event.gained or 'null', spec.total_type) }} as _gained,
        {{ '_currency as ' if not column }}_new_currency,
        {{ tieout._literal(column.name) if column else blank }} as _field,
        {{ column.alias if column else blank }} as _old,
        {{ '_new' ~ column.alias if column else blank }} as _new,
        {#- A change may be to the key, and `explain` follows the row under its new one. #}
        {%- for key in stage.key %}
            {%- set alias = tieout._find_column(stage.shared, key.name).alias %}
        {{ '_new' ~ alias if column else blank }} as _new_key_{{ loop.index }},
        {%- endfor %}
        {{ tieout._list(stage.row) }}
    from {{ stage.cte }}_{{ event.cte }}
    where {{ event.where }}
{%- endmacro %}
