{% macro _no_differences(summary, max_rows=none, max_percent=none, unknown={}) %}
    {%- set spec = tieout._tested_spec('no_differences', summary, unknown, ['max_rows', 'max_percent']) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set rows = tieout._differences_beyond(spec, summary, max_rows, max_percent, 'no_differences') -%}
    {%- if spec.get('unshared') -%}
        {%- do tieout._say(model.name ~ ' fails on columns that the sides do not share: '
            ~ spec.unshared | map(attribute='name') | join(', ') ~ '. Mend them, or add them to ignore.') -%}
        {{ return(tieout._schema_rows(spec)) }}
    {%- endif -%}
    {{- return(rows) -}}
{% endmacro %}


{# The summary's rows that do not match, if there are more than allowed. #}
{% macro _differences_beyond(spec, summary, max_rows, max_percent, test) %}
    {%- set unseen = tieout._unseen_rejects(spec.compared_node).rows -%}
    {%- set plus = ' + ' ~ unseen if unseen else '' -%}
    {%- set open_rows = '(' ~ tieout._rows_where("outcome <> 'matched'") ~ plus ~ ')' -%}
    {%- set breaches = [] -%}
    {%- for name, limit, breach in [
        ('max_rows', max_rows, open_rows ~ ' > @'),
        ('max_percent', max_percent, open_rows ~ ' * 100 > @ * (sum(row_count)' ~ plus ~ ')'),
    ] if limit is not none -%}
        {%- do tieout._expect(tieout._decimal_literal(limit), test ~ '.' ~ name, limit, 'a number from 0 up') -%}
        {%- do breaches.extend(tieout._each(breach, [tieout._decimal_literal(limit)])) -%}
    {%- endfor -%}

with counted as (
    select * from {{ summary }}
    where outcome not in ('dropped', 'not_checked'){{ " and (reason is distinct from 'not_yet_due')" if spec.is_match }}
)

select *
from counted
where
    {{ 'true' if unseen else "outcome <> 'matched'" }}
    and (select {{ breaches | join(' or ') or open_rows ~ ' > 0' }} from counted)
{%- endmacro %}
