{# Follows the rows from each stage to the next. Ends in the CTE `events`, with one row for each row
   removed, row added and value changed. The ledger sums it, and the audit trail lists it. #}
{% macro _events(spec) %}
    {%- set selects = [] -%}
    {%- for stage in spec.stages[1:] -%}
        {%- set before = spec.stages[loop.index0] -%}
{{ tieout._expected_and_found(spec, before, stage) }},

{{ tieout._followed(stage) }},

{% do selects.extend(tieout._stage_events(spec, stage)) -%}
    {%- endfor -%}
{{ tieout._union_cte('events', selects) }}
{%- endmacro %}


{% macro _cte(stage, name) %}
    {{ return('stage_' ~ stage.position ~ '_' ~ name) }}
{% endmacro %}


{# The rows that the rules lead one to expect (side 0), beside those that the stage has (side 1). #}
{% macro _expected_and_found(spec, before, stage) %}
    {%- set rules = [('_repeat > 1', "'repeat'")] if stage.drop_repeats else [] -%}
    {%- for name, condition in stage.drop.items() -%}
        {%- do rules.append((tieout._bracketed(condition), tieout._literal(name))) -%}
    {%- endfor -%}
    {%- set copies = none -%}
    {%- if stage.fan_out -%}
        {%- set copies = 'coalesce(' ~ tieout._cast(tieout._bracketed(stage.fan_out.values() | first), 'bigint')
            ~ ', 1)' -%}
        {%- do rules.append((copies ~ ' < 1', tieout._literal(stage.fan_out | first))) -%}
    {%- endif -%}
    {%- set carried = tieout._carried_names(spec, stage) -%}
    {%- set repeat = 'row_number() over (partition by ' ~ tieout._exact_texts(before.columns) | join(', ')
        ~ ' order by ' ~ (before.provenance or tieout._exact_texts(before.columns[:1])) | join(', ') ~ ')' -%}
{{ tieout._cte(stage, 'before') }} as (
    select
        *,
        {{ repeat if stage.drop_repeats else 1 }} as _repeat
    from {{ before.relation }}
),

{{ tieout._cte(stage, 'ruled') }} as (
    select
        {{ tieout._list(tieout._named(tieout._carried_values(spec, stage, before, 'before'), carried)) }},
        {{ tieout._case(rules) }} as _rule,
        {{ copies or 1 }} as _copies
    from {{ tieout._cte(stage, 'before') }}
),

{{ tieout._cte(stage, 'expected') }} as (
    {%- set kept = 'select *\n    from ' ~ tieout._cte(stage, 'ruled') ~ '\n    where _rule is null' %}
    {{ tieout._copied('(' ~ kept ~ ')', '_copies', '_nth') if copies else kept }}
),

{{ tieout._cte(stage, 'open_0') }} as (
    select
        0 as _side,
        {{ tieout._list(carried) }}
    from {{ tieout._cte(stage, 'expected') }}
    union all
    select
        1 as _side,
        {{ tieout._list(tieout._named(tieout._carried_values(spec, stage, stage, 'after'), carried)) }}
    from {{ stage.relation }}
)
{%- endmacro %}


{% macro _carried_names(spec, stage) %}
    {{ return(tieout._numbered_names('_key_', spec.key) + ['_amount', '_currency', '_content', '_file', '_row']
        + stage.shared | map(attribute='alias') | list) }}
{% endmacro %}


{% macro _carried_values(spec, stage, holder, when) %}
    {% set values = [] %}
    {% for column in holder.key %}
        {% do values.append(tieout._widen(tieout._identifier(column.name), column.type, spec.key_types[loop.index0])) %}
    {% endfor %}
    {% do values.extend([
        tieout._cast(tieout._amount_of(holder), spec.total_type),
        holder.currency,
        tieout._row_as_json(holder.columns),
        tieout._cast('_file' if '_file' in holder.provenance else 'null', 'text'),
        tieout._cast('_row' if '_row' in holder.provenance else 'null', 'bigint'),
    ]) %}
    {% for column in stage.shared %}
        {% set value = tieout._widen(tieout._identifier(column[when].name), column[when].type, column.type) %}
        {% do values.append(tieout._exact(tieout._as_text(value, column.type), tieout._type('text'))) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{% macro _amount_of(stage) %}
    {{ return(tieout._addable(tieout._identifier(stage.total.name), stage.total.type) if stage.total else 'null') }}
{% endmacro %}


{# Rows pair in rounds: those that are identical, then those alike but for the declared changes, then
   those with one key. Each round leaves the rows that are still open to the next. #}
{% macro _rounds(stage) %}
    {% set rounds = [stage.shared] %}
    {% for columns in (stage.shared | rejectattr('why') | list, stage.shared | selectattr('is_key') | list) %}
        {% do rounds.extend([columns] if columns and columns not in rounds else []) %}
    {% endfor %}
    {{ return(rounds) }}
{% endmacro %}


{% macro _followed(stage) %}
    {%- set values = stage.shared | map(attribute='alias') | list -%}
    {%- for columns in tieout._rounds(stage) -%}
        {%- set alike = columns | map(attribute='alias') | join(', ') -%}
        {%- set pair = 'over (partition by ' ~ alike ~ ', _copy' -%}
        {%- set is_paired = 'count(*) ' ~ pair ~ ') = 2' -%}
        {#- Rows that have nothing in common but a missing key are not one row. -#}
        {%- if not loop.first and not columns | rejectattr('is_key') | list -%}
            {%- set is_paired = is_paired ~ ' and (' ~ tieout._any_present(columns | map(attribute='alias')) ~ ')' -%}
        {%- endif -%}
        {%- set items = ['*', '(' ~ is_paired ~ ') as _is_paired'] -%}
        {%- for value in values + ['_amount', '_currency'] if not columns == stage.shared -%}
            {%- do items.append('lead(' ~ value ~ ') ' ~ pair ~ ' order by _side) as _new' ~ value) -%}
        {%- endfor -%}
{{ tieout._cte(stage, 'numbered_' ~ loop.index) }} as (
    select
        *,
        row_number() over (partition by _side, {{ alike }} order by {{ tieout._each('@ nulls last',
            values + ['_file', '_row', '_content']) | join(', ') }}) as _copy
    from {{ tieout._cte(stage, 'open_' ~ loop.index0) }}
),

{{ tieout._cte(stage, 'paired_' ~ loop.index) }} as (
    select
        {{ tieout._list(items) }}
    from {{ tieout._cte(stage, 'numbered_' ~ loop.index) }}
){{ tieout._heavy(tieout._cte(stage, 'paired_' ~ loop.index)) if loop.last }},

{{ tieout._cte(stage, 'open_' ~ loop.index) }} as (
    select
        {{ tieout._list(['_side'] + tieout._carried_names({'key': stage.key}, stage)) }}
    from {{ tieout._cte(stage, 'paired_' ~ loop.index) }}
    where not _is_paired
){{ '' if loop.last else ',\n\n' }}
    {%- endfor -%}
{% endmacro %}


{% macro _stage_events(spec, stage) %}
    {% set rounds = tieout._rounds(stage) %}
    {% set still_open = tieout._cte(stage, 'open_' ~ rounds | length) %}
    {% set selects = [
        tieout._event(spec, stage, 'removed', '_rule', tieout._cte(stage, 'ruled'), '_rule is not null'),
        tieout._event(spec, stage, 'removed', none, still_open, '_side = 0', lost='_amount'),
        tieout._event(spec, stage, 'added', none, still_open, '_side = 1', gained='_amount'),
    ] %}
    {% if stage.fan_out %}
        {% do selects.append(tieout._event(spec, stage, 'added', tieout._literal(stage.fan_out | first),
            tieout._cte(stage, 'expected'), '_nth > 1')) %}
    {% endif %}
    {% for alike in rounds[1:] %}
        {% set paired = tieout._cte(stage, 'paired_' ~ (loop.index + 1)) %}
        {% for column in stage.shared if column not in alike %}
            {% set moves_total = column.is_total and not column.why %}
            {% do selects.append(tieout._event(
                spec, stage, 'changed', column.why and tieout._literal(column.why), paired,
                '_is_paired and _side = 0 and (' ~ column.alias ~ ' is distinct from _new' ~ column.alias ~ ')',
                '_amount' if moves_total else 'null', '_new_amount' if moves_total else 'null', column
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}


{# With no `reason`, the event is unexplained, and the total has `lost` one amount and `gained` another. #}
{% macro _event(spec, stage, action, reason, source, condition, lost='null', gained='null', column=none) %}
    {% set blank = tieout._null_text() %}
    {% set items = tieout._named([
        stage.position,
        tieout._literal(stage.name),
        "'" ~ action ~ "'",
        reason or blank,
        tieout._cast(lost, spec.total_type),
        tieout._cast(gained, spec.total_type),
        '_new_currency' if column else '_currency',
        tieout._literal(column.name) if column else blank,
        column.alias if column else blank,
        '_new' ~ column.alias if column else blank,
    ], ['_position', '_stage', '_action', '_reason', '_lost', '_gained', '_new_currency', '_field', '_old', '_new']) %}
    {# A change may be to the key, and `explain` follows the row under its new one. #}
    {% for key in stage.key %}
        {% set new_key = '_new' ~ tieout._find_column(stage.shared, key.name).alias if column else blank %}
        {% do items.append(new_key ~ ' as _new_key_' ~ loop.index) %}
    {% endfor %}
    {% set row = tieout._numbered_names('_key_', spec.key) + ['_amount', '_currency', '_content', '_file', '_row'] %}
    {{ return('select\n        ' ~ tieout._list(items + row) ~ '\n    from ' ~ source ~ '\n    where ' ~ condition) }}
{% endmacro %}


{# One amount less another, with NULL as 0. At the full 38 digits, Spark would drop the last place. #}
{% macro _less(spec, one, other) %}
    {% set type = tieout._decimal(37, spec.total_type.scale) if spec.total_type.precision else spec.total_type %}
    {{ return(tieout._cast('coalesce(' ~ one ~ ', 0)', type) ~ ' - '
        ~ tieout._cast('coalesce(' ~ other ~ ', 0)', type)) }}
{% endmacro %}
