{% macro _not_refused(summary, unknown={}) %}
    {%- set spec = tieout._tested_spec('not_refused', summary, unknown, []) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set result = tieout._results_of(spec.compared_node)[0] -%}
    {%- set is_refused = result.standing == 'refused' -%}
    {%- do tieout._say_refusal(spec.batch, result.refusals) if is_refused -%}
    {%- for refusal in (result.refusals if is_refused else [{}]) -%}
select
    {{ tieout._list(tieout._named([
        tieout._typed_literal(refusal.get('side'), 'text'),
        tieout._typed_literal(refusal.get('reason'), 'text'),
        tieout._typed_literal(refusal.get('rows'), 'bigint'),
        tieout._typed_literal(refusal.get('against'), 'bigint'),
        tieout._typed_literal(refusal.get('message'), 'text'),
    ], ['side', 'reason', 'row_count', 'against', 'message']), 1) }}
{{ 'where false' if not is_refused else 'union all\n' if not loop.last }}
    {%- endfor -%}
{% endmacro %}
