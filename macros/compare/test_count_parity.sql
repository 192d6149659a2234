{% macro _count_parity(summary, allow_empty=none, unknown={}) %}
    {%- call(spec) tieout._when_built(tieout._tested_spec, 'count_parity', dict(unknown, allow_empty=allow_empty)) -%}
{{ tieout._unequal_counts(spec, summary, allow_empty) }}
    {%- endcall -%}
{% endmacro %}


{% macro _unequal_counts(spec, summary, allow_empty) %}
    {%- set by = tieout._identifiers(tieout._names_of(spec.by)) -%}
    {%- set left_rows = tieout._rows_where("side = 'left' and outcome <> 'not_checked'") -%}
    {%- set right_rows = tieout._rows_where("side = 'right' and outcome <> 'not_checked'") -%}
    {%- set counts = [left_rows ~ ' as _left_rows', right_rows ~ ' as _right_rows'] -%}

with counted as (
    select * from {{ summary }}
    where outcome <> 'dropped'
)

select
    {{ tieout._list(["'the counts differ' as _problem"] + by + counts, 1) }}
from counted
    {%- if by %}
group by {{ by | join(', ') }}
    {%- endif %}
having {{ left_rows }} <> {{ right_rows }}
    {%- if not (spec.allow_empty if allow_empty is none else allow_empty) %}

union all

select
    {{ tieout._list(["'both sides are empty' as _problem"] + tieout._each('null as @', by) + counts, 1) }}
from counted
having count(*) = 0
    {%- endif -%}
{% endmacro %}


{# At most one of that test's failing rows, from the compared table itself. #}
{% macro _first_unequal_count(spec, allow_empty=none) %}
    {% set summary = '(' ~ tieout._summary_rows(spec, spec.compared, []) ~ '\n) as summary' %}
    {{ return(run_query(tieout._unequal_counts(spec, summary, allow_empty) ~ '\nlimit 1').rows | list) }}
{% endmacro %}
