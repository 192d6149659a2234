{% macro normalize(relation=none, columns=none, drop=none, all_columns=false) %}
    {%- do tieout._configure_normalize(columns, drop) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_relation("normalize's input", relation) -%}
    {%- do tieout._check_options('normalize', dict(kwargs, all_columns=all_columns), ['columns', 'drop'],
        ['all_columns']) -%}
    {%- set found = tieout._found_columns(relation, columns) if all_columns else {'columns': columns} -%}
    {{- return(tieout._normalized(relation, found.columns, drop, found.get('landing'), found.get('gone', []))) -}}
{% endmacro %}


{% macro _configure_normalize(columns, drop, materialized='view') %}
    {% do config(
        materialized=materialized,
        meta={'tieout': dict(kwargs, kind='normalize', in_utc=tieout._columns_in_utc(columns),
            mapping=tieout._storable({'columns': columns, 'drop': drop}))},
        post_hook={'sql': '{{ tieout._keep_landed() }}', 'transaction': false}
    ) %}
{% endmacro %}


{# `landing` is for a caller that has landed the export already, and `gone` are the columns that it no longer has. #}
{% macro _normalized(relation, columns, drop, landing=none, gone=[]) %}
    {%- set in_utc, columns = tieout._columns_in_utc(columns), tieout._column_specs(columns) -%}
    {%- set rules = tieout._drop_rules(drop) -%}
    {%- set source = tieout._source_rows(relation, columns, rules, landing) -%}
    {%- if source is none -%}
        {{ return(tieout._not_built(relation)) }}
    {%- endif -%}
    {%- set sql -%}

with source_rows as (
    {{ source.sql }}
),

{{ tieout._typed_rows(columns, source.names, source.emptied) }},

judged as (
    select
        {{ tieout._list(tieout._identifiers(columns | map(attribute='name')) + source.provenance) }},
        {{ tieout._drop_rule(columns, rules, '_skipped' in source.names) }} as _rule,
        {{ tieout._problem(columns, source.has_faults) }} as _problem,
        {{ tieout._currency_notes(columns) }} as _currency_notes
    from typed
)

{{ tieout._with_outcomes(tieout._identifiers(columns | map(attribute='name')) + source.provenance, 'judged') }}
    {%- endset -%}
    {%- do tieout._offer_fetching(source, sql) if source.get('table') -%}
    {%- do tieout._note_normalized(sql, relation, in_utc, gone) -%}
    {{- sql -}}
{% endmacro %}


{# The last select, from `rows` that have `_rule`, `_problem` and `_currency_notes`. #}
{% macro _with_outcomes(names, rows) -%}
select
    {{ tieout._list(names, 1) }},
    case when _rule is not null then 'dropped' when _problem is not null then 'rejected' end as _outcome,
    coalesce(_rule, {{ tieout._split_part('_problem', '|', 1) }}) as _reason,
    case
        when _rule is not null or _problem is null then _currency_notes
        else substr(_problem, position('|' in _problem) + 1) || coalesce(' ' || _currency_notes, '')
    end as _detail
from {{ rows }}
{%- endmacro %}


{% macro _drop_rules(drop) %}
    {{ return(tieout._conditions('drop', drop, "{'cancelled': \"status = 'void'\"}")) }}
{% endmacro %}


{# Options in a form that the manifest can hold, for `tieout repair`. A dictionary becomes pairs, as a map's keys may
   be numbers or none. dbt is still parsing, so nothing here may fail. #}
{% macro _storable(value) %}
    {% if value is undefined %}
        {{ return(none) }}
    {% elif value is none or value is boolean or (value is integer and value | abs < 2 ** 63) %}
        {{ return(value) }}
    {% elif value is string or (value.render is defined and value.render is callable) or value is not sequence %}
        {{ return(value ~ '') }}
    {% elif value is mapping %}
        {{ return({'pairs': tieout._storable(value.items() | list)}) }}
    {% endif %}
    {% set items = [] %}
    {% for item in value %}
        {% do items.append(tieout._storable(item)) %}
    {% endfor %}
    {{ return(items) }}
{% endmacro %}


{# A value that could not be read is NULL, and must not meet a rule such as `amount is null`. #}
{% macro _drop_rule(columns, rules, has_skips=false) %}
    {% set branches = [] %}
    {% for name, sql in rules.items() %}
        {% set conditions = [tieout._bracketed(sql)] %}
        {% for column in columns if column.reading.failed and tieout._mentions(sql, column.name) %}
            {% do conditions.append('not (' ~ column.reading.failed ~ ')') %}
        {% endfor %}
        {% do branches.append((conditions | join(' and '), tieout._literal(name))) %}
    {% endfor %}
    {{ return('coalesce(_skipped, ' ~ tieout._case(branches) ~ ')' if has_skips else tieout._case(branches)) }}
{% endmacro %}


{# A row's first problem as 'reason|detail', so that each condition is written once. #}
{% macro _problem(columns, has_faults) %}
    {% set branches = [('_fault is not null', '_fault')] if has_faults else [] %}
    {% for column in columns if column.reading.failed %}
        {% set causes = [] %}
        {% for condition, reason, complaint in column.reading.problems %}
            {% do causes.append((condition, tieout._literal(reason ~ '|' ~ column.name ~ ": '") ~ ' || '
                ~ tieout._step(column, 'text') ~ ' || ' ~ tieout._literal("' " ~ complaint))) %}
        {% endfor %}
        {% set cause = tieout._case(causes[:-1], causes[-1][1], 4) %}
        {% do branches.append((column.reading.failed, '\n                ' ~ cause if causes[:-1] else cause)) %}
    {% endfor %}
    {% set problem = tieout._case(branches) | replace('then \n', 'then\n') %}
    {{ return('_fault' if has_faults and branches | length == 1 else problem) }}
{% endmacro %}


{# The reasons for which a reader rejects a whole line, whose cells may then be out of place. #}
{% macro _line_faults() %}
    {{ return(['too_many_cells', 'too_few_cells', 'bad_quoting']) }}
{% endmacro %}


{# normalize tells what its SQL reads, in case that SQL is handed to compare. #}
{% macro _note_normalized(sql, relation, in_utc, gone) %}
    {% set node = tieout._node_of(relation) %}
    {% if node and tieout._meta_of(graph.nodes.get(model.unique_id)).get('kind') != 'normalize' %}
        {% set name = (node.source_name ~ '.' if node.resource_type == 'source' else '') ~ node.name %}
        {% do tieout._remembered('normalized').update(
            {sql | trim: {'id': node.unique_id, 'name': name, 'sql': sql | trim, 'in_utc': in_utc, 'gone': gone}}) %}
    {% endif %}
{% endmacro %}
