{# Rows outside the slice go round the join and are only counted, from the few columns that a count needs. #}

{% macro _skipped_rows(spec) %}
    {%- for side in ('left', 'right') if spec.batch.slice -%},

{{ side }}_skipped as (
    select{{ tieout._skipped_pair(spec, side) }},
        {{ tieout._typed_literal('not_checked', 'text') }} as _{{ side }}_outcome,
        false as _took_tolerance
    from {{ side }}_placed
    where _skipped is not null
)
    {%- endfor -%}
{% endmacro %}


{# A row outside the slice, in the shape of a pair. #}
{% macro _skipped_pair(spec, own) %}
    {%- for side in ('left', 'right') %}
        {{ 'true' if side == own else 'false' }} as _in_{{ side }},
        {{ "'not_checked'" if side == own else 'null' }} as _{{ side }}_early_outcome,
        {{ '_skipped' if side == own else 'null' }} as _{{ side }}_early_reason,
        {{ tieout._only_currency_notes('_detail') if side == own else 'null' }} as _{{ side }}_early_detail,
        {%- for column in tieout._row_columns(spec, side) %}
        {{ tieout._value(column, side) if side == own else 'null' }} as {{ tieout._stored(column, side) }},
        {%- endfor %}
    {%- endfor %}
        null as _failed_check
{%- endmacro %}
