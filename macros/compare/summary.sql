{% macro summary(compared=none) %}
    {%- if execute and compared.render is defined
        and tieout._meta_of(tieout._node_of(compared)).get('kind') == 'match' -%}
        {%- do config(materialized='table', meta={'tieout': {'kind': 'summary'}}) -%}
        {{ return(tieout._match_summary(compared)) }}
    {%- endif -%}
    {%- set spec = tieout._result_spec('summary', compared) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {{- return(tieout._summary_rows(spec, compared, tieout._currency_splits(spec, compared))) -}}
{% endmacro %}


{% macro _summary_rows(spec, compared, splits) %}
    {%- for side in ('left', 'right') -%}
        {%- set groups = ['_' ~ side ~ '_outcome', '_' ~ side ~ '_reason'] -%}
        {%- set items = ["'" ~ side ~ "' as side", groups[0] ~ ' as outcome', groups[1] ~ ' as reason'] -%}
        {%- for column in spec.by -%}
            {%- do groups.append(tieout._stored(column, side ~ '_by')) -%}
            {%- do items.append(tieout._aliased(groups[-1], column.name)) -%}
        {%- endfor -%}
        {%- do items.append('cast(sum(_row_count) as bigint) as row_count') -%}
        {%- for column in spec.totals -%}
            {%- set total = 'coalesce(sum(' ~ tieout._stored(column, side ~ '_total') ~ '), 0)' -%}
            {%- do items.append(tieout._aliased(tieout._cast(total, column.total_type), 'total_' ~ column.name)) -%}
        {%- endfor -%}
        {%- for split in splits -%}
            {%- do groups.append(split[side]) -%}
            {%- do items.append(tieout._aliased(split[side], split.name)) -%}
        {%- endfor -%}
select
    {{ tieout._list(items, 1) }}
from {{ compared }}
where _{{ side }}_outcome is not null
group by {{ groups | join(', ') }}
{{- '\n\nunion all\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}
