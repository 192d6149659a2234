{# Follows the rows from each stage to the next. Ends in the CTE `events`, with one row for each row
   removed, row added and value changed. The ledger sums it, and the audit trail lists it. #}
{% macro _events(spec) %}
    {%- set selects = [] -%}
    {%- set row = tieout._numbered_names('_key_', spec.key) + ['_amount', '_currency', '_content', '_file', '_row'] -%}
    {%- for before, after in zip(spec.stages, spec.stages[1:]) -%}
        {%- set values = after.shared | map(attribute='alias') | list -%}
        {%- set stage = dict(after, row=row, aliases=values, rounds=tieout._rounds(after.shared)) -%}
        {%- do selects.extend(tieout._stage_events(spec, stage)) -%}
{{ tieout._expected_and_found(spec, before, stage) }},

{{ tieout._followed(stage) }}
    {%- endfor -%}
{{ tieout._union_cte('events', selects) }}
{%- endmacro %}


{# The rows that the rules lead one to expect (side 0), beside those that the stage has (side 1). #}
{% macro _expected_and_found(spec, before, stage) %}
    {%- set cte, carried = stage.cte, stage.row + stage.aliases -%}
    {%- set copies = stage.fan_out
        and 'coalesce(' ~ tieout._cast(tieout._bracketed(stage.fan_out.values() | first), 'bigint') ~ ', 1)' -%}
    {%- set rules = [('_repeat > 1', "'repeat'")] if stage.drop_repeats else [] -%}
    {%- do rules.extend(zip(tieout._map(tieout._bracketed, stage.drop.values()),
        tieout._map(tieout._literal, stage.drop))) -%}
    {%- do rules.append((copies ~ ' < 1', tieout._literal(stage.fan_out | first))) if copies -%}
    {%- set texts = tieout._exact_texts(before.columns) -%}
    {%- set window = 'partition by ' ~ texts | join(', ')
        ~ ' order by ' ~ (before.provenance or texts[:1]) | join(', ') -%}
    {%- set kept = 'select *\n    from ' ~ cte ~ '_ruled\n    where _rule is null' -%}
{{ cte }}_before as (
    select
        *,
        {{ 'row_number() over (' ~ window ~ ')' if stage.drop_repeats else 1 }} as _repeat
    from {{ before.relation }}
),

{{ cte }}_ruled as (
    select
        {{ tieout._list(tieout._named(tieout._carried_values(spec, before, stage.shared, 'before'), carried)) }},
        {{ tieout._case(rules) }} as _rule,
        {{ copies or 1 }} as _copies
    from {{ cte }}_before
),

{{ cte }}_expected as (
    {{ tieout._copied('(' ~ kept ~ ')', '_copies', '_nth') if copies else kept }}
),

{{ cte }}_open_0 as (
    select
        0 as _side,
        {{ tieout._list(carried) }}
    from {{ cte }}_expected
    union all
    select
        1 as _side,
        {{ tieout._list(tieout._named(tieout._carried_values(spec, stage, stage.shared, 'after'), carried)) }}
    from {{ stage.relation }}
)
{%- endmacro %}


{# The values of a stage's `row`, then the shared columns as they are `when`. #}
{% macro _carried_values(spec, stage, shared, when) %}
    {% set values = [] %}
    {% for column, type in zip(stage.key, spec.key_types) %}
        {% do values.append(tieout._widen(tieout._identifier(column.name), column.type, type)) %}
    {% endfor %}
    {% do values.extend([
        stage.amount, stage.currency, tieout._row_as_json(stage.columns),
        tieout._to_text('_file' if '_file' in stage.provenance else 'null'),
        tieout._cast('_row' if '_row' in stage.provenance else 'null', 'bigint'),
    ]) %}
    {% for column in shared %}
        {% set value = tieout._widen(tieout._identifier(column[when].name), column[when].type, column.type) %}
        {% do values.append(tieout._exact_text(tieout._as_text(value, column.type))) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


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
        *,
        row_number() over (partition by _side, {{ alike | join(', ') }} order by {{ order | join(', ') }}) as _copy
    from {{ cte }}_open_{{ round - 1 }}
),

{{ cte }}_paired_{{ round }} as (
    select
        *,
        (count(*) over ({{ pair }}) = 2{{ has_key }}) as _is_paired
        {%- for value in stage.aliases + ['_amount', '_currency'] if round > 1 %},
        lead({{ value }}) over ({{ pair }} order by _side) as _new{{ value }}
        {%- endfor %}
    from {{ cte }}_numbered_{{ round }}
){{ tieout._heavy(cte ~ '_paired_' ~ round) if loop.last }},

{{ cte }}_open_{{ round }} as (
    select
        {{ tieout._list(['_side'] + stage.row + stage.aliases) }}
    from {{ cte }}_paired_{{ round }}
    where not _is_paired
),

{% endfor -%}
{% endmacro %}


{% macro _stage_events(spec, stage) %}
    {% set open = 'open_' ~ stage.rounds | length %}
    {% set events = [
        dict(action='removed', reason='_rule', cte='ruled', where='_rule is not null'),
        dict(action='removed', cte=open, where='_side = 0', lost='_amount'),
        dict(action='added', cte=open, where='_side = 1', gained='_amount'),
    ] %}
    {% for name in stage.fan_out %}
        {% do events.append(dict(action='added', reason=tieout._literal(name), cte='expected', where='_nth > 1')) %}
    {% endfor %}
    {% for alike in stage.rounds[1:] %}
        {% set paired = 'paired_' ~ (loop.index + 1) %}
        {% for column in stage.shared if column not in alike %}
            {% set moves_total = column.is_total and not column.why %}
            {% do events.append(dict(
                action='changed', column=column, reason=column.why and tieout._literal(column.why), cte=paired,
                where='_is_paired and _side = 0 and (' ~ column.alias ~ ' is distinct from _new' ~ column.alias ~ ')',
                lost=moves_total and '_amount', gained=moves_total and '_new_amount'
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
