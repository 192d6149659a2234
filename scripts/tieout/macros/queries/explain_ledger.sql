{# What one stage did to the rows that had one of `keys` before it, or have one of `new_keys` after a change. #}
{% macro _explained_events(spec, stage, keys, new_keys) %}
    {%- set columns = tieout._plain_key(spec) -%}
    {%- set old, new = tieout._numbered_names('_key_', columns), tieout._numbered_names('_new_key_', columns) -%}
    {%- set texts, typed = [], [] -%}
    {%- for column in columns -%}
        {%- do texts.append(tieout._as_text(old[loop.index0], column.type)) -%}
        {%- do typed.append(tieout._try_cast(new[loop.index0], column.type)) -%}
    {%- endfor -%}
    {%- set is_secret = 'lower(_field) in (' ~ tieout._literals(tieout._sensitive_names() or ['']) ~ ')' -%}
with {{ tieout._events(dict(spec, stages=spec.stages[stage.position - 1:stage.position + 1])) }}

select
    {{ tieout._aliased('_action', 'action') }},
    coalesce(_reason, 'unexplained') as reason,
    {{ tieout._aliased('_file', 'file') }},
    {{ tieout._aliased('_row', 'row') }},
    _field as field,
    {%- for name in ('old', 'new') %}
    case when {{ is_secret }} and _{{ name }} is not null then '***' else _{{ name }} end as {{ name }}_value,
    {%- endfor %}
    {{ tieout._named(texts, tieout._numbered_names('old_key_', texts)) | join(', ') }},
    {{ tieout._named(new, tieout._numbered_names('new_key_', new)) | join(', ') }}
from events
where {{ tieout._is_key(columns, old, keys) }} or (_action = 'changed' and {{ tieout._is_key(columns,
    typed, new_keys) }})
{%- endmacro %}


{# The key is followed stage by stage, so only the drift can be asked here. #}
{% macro _explained_ledger(spec, ledger, key) %}
    {% set queries = [] %}
    {% for stage in spec.stages %}
        {% set built = ' from ' ~ ledger ~ ' where ' ~ tieout._identifier('position') ~ ' = ' ~ stage.position %}
        {% set input = ' from ' ~ stage.relation %}
        {% do queries.append(tieout._drift('the row count of ' ~ stage.name, 'row_count' ~ built,
            'count(*)' ~ input)) %}
        {% if spec.total and not stage.record.get('currencies') %}
            {% do queries.append(tieout._drift('the total of ' ~ stage.name, 'total' ~ built,
                'coalesce(sum(' ~ tieout._cast(tieout._amount_of(stage), spec.total_type) ~ '), 0)' ~ input)) %}
        {% endif %}
    {% endfor %}
    {{ return({'drift': queries
        + ['with ' ~ tieout._events(spec) ~ '\n' ~ tieout._drift('the number of unexplained entries',
        'sum(unexplained_removed + unexplained_added + unexplained_changed) from ' ~ ledger,
        'count(*) from events where _reason is null')]}) }}
{% endmacro %}
