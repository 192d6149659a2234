{% macro normalize(relation=none, columns=none, drop=none, all_columns=false) %}
    {%- do tieout._configure_normalize(columns, drop) -%}
    {%- call(_) tieout._when_built(tieout._options, 'normalize', dict(kwargs, all_columns=all_columns)) -%}
        {%- do tieout._check_relation("normalize's input", relation) -%}
        {%- set found = tieout._found_columns(relation, columns) if all_columns else {'columns': columns} -%}
        {{ tieout._normalized(relation, **dict(found, drop=drop)) }}
    {%- endcall -%}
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
    {%- set specs, rules = tieout._column_specs(columns), tieout._drop_rules(drop) -%}
    {%- call(source) tieout._when_built(tieout._source_rows, relation, specs, rules, landing) -%}
    {%- set names = tieout._identifiers(columns) + source.provenance -%}
    {%- set sql -%}

with source_rows as (
    {{ source.sql }}
),

{{ tieout._typed_rows(specs, source.names, source.emptied) }},

judged as (
    {%- set rule = tieout._drop_rule(specs, rules) %}
    select
        {{ tieout._list(names) }},
        {{ 'coalesce(_skipped, ' ~ rule ~ ')' if '_skipped' in source.own else rule }} as _rule,
        {{ tieout._problem(specs, source.has_faults) }} as _problem,
        {{ tieout._currency_notes(specs) }} as _currency_notes
    from typed
)

{{ tieout._with_outcomes(names, 'judged') }}
    {%- endset -%}
    {%- do tieout._offer_fetching(sql, **source.watched) if source.watched -%}
    {%- do tieout._note_normalized(sql, relation, tieout._columns_in_utc(columns), gone) -%}
    {{ sql }}
    {%- endcall -%}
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
    {{ return(tieout._options('normalize', {'drop': drop}).drop) }}
{% endmacro %}


{# A value that could not be read is NULL, and must not meet a rule such as `amount is null`. #}
{% macro _drop_rule(columns, rules) -%}
    {%- do return(tieout._null_text()) if not rules -%}
        case
            {%- for name, sql in rules.items() %}
            when {{ tieout._bracketed(sql) }}
                {%- for column in columns if column.reading.failed and tieout._mentions(sql, column.name) %}
                and not ({{ column.reading.failed }})
                {%- endfor %} then {{ tieout._literal(name) }}
            {%- endfor %}
        end
{%- endmacro %}


{# A row's first problem as 'reason|detail', so that each condition is written once. #}
{% macro _problem(columns, has_faults) -%}
    {%- set fallible = columns | selectattr('reading.failed') | list -%}
    {%- do return('_fault' if has_faults else tieout._null_text()) if not fallible -%}
        case
            {%- if has_faults %}
            when _fault is not null then _fault
            {%- endif %}
            {%- for column in fallible %}
                {%- set causes = [] %}
                {%- for condition, reason, complaint in column.reading.problems if condition %}
                    {%- do causes.append((condition, tieout._literal(reason ~ '|' ~ column.name ~ ": '") ~ ' || '
                        ~ tieout._step(column, 'text') ~ ' || ' ~ tieout._literal("' " ~ complaint))) %}
                {%- endfor %}
            when {{ column.reading.failed }} then
                {{ tieout._case(causes[:-1], causes[-1][1], 4) }}
            {%- endfor %}
        end
{%- endmacro %}


{# The reasons for which a reader rejects a whole line, whose cells may then be out of place. #}
{% macro _line_faults() %}
    {{ return(['too_many_cells', 'too_few_cells', 'bad_quoting']) }}
{% endmacro %}
