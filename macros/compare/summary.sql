{% macro summary(compared=none) %}
    {% do tieout._configure('summary') %}
    {% set node = tieout._node_of(compared) if execute and compared.render is defined else none %}
    {% set kind = tieout._check_kinds().get(tieout._meta_of(node).get('kind'), {}) %}
    {{ return(kind.get('summary', tieout._comparison_summary)(compared)) }}
{% endmacro %}


{% macro _comparison_summary(compared) %}
    {%- call(spec) tieout._when_built(tieout._spec_of, compared) -%}
    {%- do tieout._prepare_session() -%}
{{ tieout._summary_rows(spec, compared, tieout._currency_splits(spec, compared)) }}
    {%- endcall -%}
{% endmacro %}


{% macro _summary_rows(spec, compared, splits) %}
    {%- for side in ('left', 'right') -%}
        {%- set groups = tieout._map(tieout._stored, spec.by, side ~ '_by') -%}
select
    '{{ side }}' as side,
    _{{ side }}_outcome as outcome,
    _{{ side }}_reason as reason,
        {%- for group, column in zip(groups, spec.by) %}
    {{ tieout._aliased(group, column.name) }},
        {%- endfor %}
    cast(sum(_row_count) as bigint) as row_count
        {%- for column in spec.totals %},
            {%- set total = 'coalesce(sum(' ~ tieout._stored(column, side ~ '_total') ~ '), 0)' %}
    {{ tieout._aliased(tieout._cast(total, column.total_type), 'total_' ~ column.name) }}
        {%- endfor %}
        {%- for split in splits %},
    {{ tieout._aliased(split[side], split.name) }}
        {%- endfor %}
from {{ compared }}
where _{{ side }}_outcome is not null
group by _{{ side }}_outcome, _{{ side }}_reason
        {%- for group in groups + splits | map(attribute=side) | list %}, {{ group }}{% endfor %}
{{- '\n\nunion all\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}
