{% macro _not_refused(summary, unknown={}) %}
    {%- call(spec) tieout._when_built(tieout._tested_spec, 'not_refused', unknown) -%}
    {%- set result = tieout._results_of(spec.compared_node)[0] -%}
    {%- set is_refused = result.standing == 'refused' -%}
    {%- do tieout._say_refusal(spec.batch, result.refusals) if is_refused -%}
    {%- for refusal in (result.refusals if is_refused else [{}]) -%}
select
    {{ tieout._typed_literal(refusal.get('side'), 'text') }} as side,
    {{ tieout._typed_literal(refusal.get('reason'), 'text') }} as reason,
    {{ tieout._typed_literal(refusal.get('rows'), 'bigint') }} as row_count,
    {{ tieout._typed_literal(refusal.get('against'), 'bigint') }} as against,
    {{ tieout._typed_literal(refusal.get('message'), 'text') }} as message
{{ 'where false' if not is_refused else 'union all\n' if not loop.last }}
    {%- endfor -%}
    {%- endcall -%}
{% endmacro %}
