{% macro _count_parity(summary, allow_empty=none, unknown={}) %}
    {%- set spec = tieout._tested_spec('count_parity', summary, unknown, ['allow_empty']) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._expect(allow_empty is none or allow_empty is boolean, 'count_parity.allow_empty', allow_empty,
        'true or false') -%}
    {{- return(tieout._unequal_counts(spec, summary, allow_empty)) -}}
{% endmacro %}


{% macro _unequal_counts(spec, summary, allow_empty=none) %}
    {%- set by = tieout._identifiers(spec.by | map(attribute='name')) -%}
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
