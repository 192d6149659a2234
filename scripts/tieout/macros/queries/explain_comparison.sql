{% macro _explained_comparison(spec, compared, key) %}
    {% set differences %}
        select field, left_value, right_value, delta, pattern
        from ({{ tieout.field_diffs(compared) }}
        ) as differences
        where {{ tieout._is_key(spec.key, tieout._identifiers(spec.key | map(attribute='name')), [key]) }}
    {% endset %}
    {{ return({
        'rows': tieout._explained_rows(spec, compared, key),
        'differences': differences,
        'drift': tieout._comparison_drift(spec, compared),
        'has_changed': tieout._has_other_exceptions(spec, compared, key),
    }) }}
{% endmacro %}


{# One key's rows in a comparison. Exceptions are as the build stored them. It kept no matches, so those are judged
   again. #}
{% macro _explained_rows(spec, compared, key) %}
    {%- set faults, no_detail = tieout._literals(tieout._line_faults()), tieout._null_text() -%}
with {{ tieout._judged_again(spec, compared, key) }}

    {%- for side in ('left', 'right') %}
        {%- set place, outcome = tieout._place(tieout._row_columns(spec, side), side ~ '__'), '_' ~ side ~ '_outcome' %}
select
    '{{ side }}' as side, {{ place }}, {{ outcome }} as outcome,
    _{{ side }}_reason as reason, _{{ side }}_detail as detail
from {{ compared }}
where {{ outcome }} <> 'matched' and {{ tieout._side_has_key(spec, side, key) }}
union all
select
    '{{ side }}', {{ place }}, {{ outcome }},
    coalesce(_{{ side }}_early_reason, case when _took_tolerance then 'within_tolerance' end), {{ no_detail }}
from verdicts
where {{ outcome }} in ('matched', 'not_checked')
        {#- Beside a sensitive field, the build stores no cell of a broken line, so not its key. #}
        {%- if spec.columns | selectattr('sensitive') | list %}
union all
select '{{ side }}', {{ place }}, {{ outcome }}, _{{ side }}_early_reason, {{ no_detail }}
from verdicts
where _{{ side }}_early_reason in ({{ faults }})
        {%- endif %}
{{ 'union all' if loop.first }}
    {%- endfor %}
{%- endmacro %}


{# Queries for the figures of the inputs that are no longer the build's. #}
{% macro _comparison_drift(spec, compared) %}
    {% set queries = [] %}
    {% for side in ('left', 'right') %}
        {% set input = ' from ' ~ tieout._recorded_relation(spec[side].record, compared) %}
        {% set built = ' from ' ~ compared ~ ' where _' ~ side ~ '_outcome is not null' %}
        {% do queries.append(tieout._drift('the row count of ' ~ spec[side].name,
            'coalesce(sum(_row_count), 0)' ~ built, 'count(*)' ~ input)) %}
        {% for column in spec.totals %}
            {% do queries.append(tieout._drift('the total of ' ~ column.name ~ ' in ' ~ spec[side].name,
                'sum(' ~ tieout._stored(column, side ~ '_total') ~ ')' ~ built,
                'sum(' ~ tieout._addable(tieout._value(column, side), column[side].type) ~ ')' ~ input)) %}
        {% endfor %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}


{# Whether the key's exceptions are other than those that the build stored. #}
{% macro _has_other_exceptions(spec, compared, key) %}
    {%- set names = tieout._evidence_columns(spec) | map(attribute='name') | join(', ') -%}
with {{ tieout._judged_again(spec, compared, key) }},

{{ tieout._evidence(spec) }},

exceptions as (
    {%- for source in (compared, 'evidence') %}
    select {{ 1 if loop.first else -1 }} as _sign, {{ names }}
    from {{ source }}
    where coalesce(_left_outcome, _right_outcome) <> 'matched'
        and ({{ tieout._side_has_key(spec, 'left', key) }} or {{ tieout._side_has_key(spec, 'right', key) }})
    {{ 'union all' if loop.first }}
    {%- endfor %}
)

select count(*) from (select 1 as one from exceptions group by {{ names }} having sum(_sign) <> 0) as unlike
{%- endmacro %}


{# compare's own steps, on the rows with this key alone. Ends in the CTE `verdicts`. #}
{% macro _judged_again(spec, compared, key) %}
    {%- for side in ('left', 'right') -%}
asked_{{ side }} as (
    select * from {{ tieout._recorded_relation(spec[side].record, compared) }}
    where {{ tieout._side_has_key(spec, side, key, is_stored=false) }}
),
    {%- endfor %}

{{ tieout._both_sides(spec, {'left': 'asked_left', 'right': 'asked_right'}) }},

{{ tieout._numbered_by_key(spec) }},

{{ tieout._pairs(spec, with_skipped=true) }},

{{ tieout._outcomes(spec) }}
{%- endmacro %}


{% macro _side_has_key(spec, side, key, is_stored=true) %}
    {% set values = [] %}
    {% for column in spec.key %}
        {% do values.append(tieout._common(column, side, tieout._stored(column, side) if is_stored
            else tieout._value(column, side))) %}
    {% endfor %}
    {{ return(tieout._is_key(spec.key, values, [key])) }}
{% endmacro %}
