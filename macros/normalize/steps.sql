{# In order, the CTEs of a reading and the steps that each works out. `typed` has the results. #}
{% macro _reading_ctes() %}
    {{ return({
        'cleaned': ['text'], 'read_directly': ['direct'], 'still_unread': ['rest'], 'signed': ['signed'],
        'made_plain': ['plain'], 'spelt_out': ['digits', 'currency', 'clock', 'offset'],
        'zoned': ['earlier', 'later'], 'typed': [],
    }) }}
{% endmacro %}


{# The name of a column's value after one step of its reading. #}
{% macro _step(column, step) %}
    {{ return(tieout._identifier('_' ~ step ~ '__' ~ column.name)) }}
{% endmacro %}


{# The CTEs from source_rows, which has the columns `names`, to `typed`. #}
{% macro _typed_rows(columns, names, emptied=[]) %}
    {%- set stages, state = tieout._reading_stages(columns, emptied), namespace(names=names) -%}
    {#- With nothing to work out, nothing may stand between a filter and the table's index. -#}
    {%- set is_stepwise = stages[1:] or columns | selectattr('sql') | list -%}
    {%- for cte, added in stages -%}
        {#- A result takes the place of a source column with the same name. -#}
        {%- set replaced, kept = {}.fromkeys(added | map('lower')), [] -%}
        {%- for name in state.names if name | lower not in replaced -%}
            {%- do kept.append(name) -%}
        {%- endfor -%}
{{ ',\n\n' if not loop.first }}{{ cte }} {{ tieout._stepwise() if is_stepwise else 'as' }} (
    select
        {{ tieout._list((['*'] if kept == state.names else kept) + tieout._named(added.values(), added | list)) }}
    from {{ 'source_rows' if loop.first else loop.previtem[0] }}
)
        {%- set state.names = kept + added | list -%}
    {%- endfor -%}
{% endmacro %}


{# Each CTE that has work to do, with the SQL of the columns that it adds. A column that builds on others is read in a
   later round. `emptied` are the source columns that a user's SQL sees with NULL for an empty cell. #}
{% macro _reading_stages(columns, emptied) %}
    {% set read, stages = columns | rejectattr('sql') | list, [] %}
    {% set rounds = [read | rejectattr('currency') | list, read | selectattr('currency') | list]
        + columns | selectattr('sql') | batch(1) | list %}
    {% for round in rounds | select %}
        {% set suffix = '' if loop.last else '_' ~ loop.index %}
        {% for column in round %}
            {% do column.update(reading=tieout._reading(column)) %}
        {% endfor %}
        {% for cte, steps in tieout._reading_ctes().items() %}
            {% set added = {} if stages else dict(zip(emptied, tieout._each("nullif(@, '')", emptied))) %}
            {% for column in round %}
                {% for step in steps if column.reading.steps[step] %}
                    {% do added.update({tieout._step(column, step): column.reading.steps[step]}) %}
                {% endfor %}
                {% do added.update({tieout._identifier(column.name): column.reading.value}) if cte == 'typed' %}
            {% endfor %}
            {% do stages.append((cte ~ suffix, added)) if added %}
        {% endfor %}
    {% endfor %}
    {{ return(stages) }}
{% endmacro %}
