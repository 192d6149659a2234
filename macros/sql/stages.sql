{# Spark and Trino copy a CTE's plan to each place that reads it, so a long chain grows beyond what they can work out.
   There, the CTEs that are marked become tables, which a post-hook drops. Spark needs that only in a long match. Trino
   also runs each copy, and refuses a query of more than 150 stages. A mark follows its CTE's closing bracket. #}

{# dbt-trino runs no hook that has `transaction: false`. #}
{% macro _configure_stages() %}
    {% do config(post_hook={'sql': '{{ tieout._drop_stages() }}', 'transaction': true}) %}
{% endmacro %}


{# Marks the end of a step of a match. What follows may read, of all before it, only the CTEs that are marked. #}
{% macro _stage_end(spec, cte) %}
    {{ return(tieout._mark('stage ' ~ cte) if spec.is_staged else '') }}
{% endmacro %}


{# Marks a CTE that is too much work to repeat for each use. Its name must start a line. #}
{% macro _heavy(cte) %}
    {{ return(tieout._mark('heavy ' ~ cte) if tieout._repeats_work() and tieout._is_building() else '') }}
{% endmacro %}


{% macro _needs_stages(spec) %}
    {{ return(tieout._is_building()
        and (tieout._repeats_work() or tieout._copies_plans() and (spec.texts or spec.rules | length > 6))) }}
{% endmacro %}


{# A model's query, once its marked CTEs are stored. #}
{% macro _in_stages(sql) %}
    {% set parts, stored = modules.re.split('/\\* ' ~ invocation_id ~ ' (stage|heavy) (\\w+) \\*/', sql), {} %}
    {% if not parts[1:] %}
        {{ return(sql) }}
    {% endif %}
    {% set unstored = namespace(ctes=[]) %}
    {% for text, mark, name in ([parts[0].partition('with ')[2]] + parts[1:-1]) | batch(3) %}
        {% set ctes = (unstored.ctes + [text.strip(', \n')]) | join(',\n\n') %}
        {% set table, read = tieout._stage_table(name), stored | select('in', ctes) | list %}
        {% do tieout._write('drop table if exists ' ~ table) %}
        {% do tieout._write('create table ' ~ table ~ ' as with '
            ~ (tieout._map(stored.get, read) + [ctes]) | join(',\n') ~ '\nselect * from ' ~ name) %}
        {% do stored.update({name: name ~ ' as (select * from ' ~ table ~ ' /* stored ' ~ name ~ ' */)'}) %}
        {% set above = ctes.rpartition('\n' ~ name ~ ' as ')[0].strip(', \n') %}
        {% set unstored.ctes = [above] if mark == 'heavy' and above else [] %}
    {% endfor %}
    {% set rest = parts[-1].lstrip(', \n') %}
    {{ return('with ' ~ (stored.values() | list + unstored.ctes) | join(',\n')
        ~ ('\n\n' if rest.startswith('select') else ',\n\n') ~ rest) }}
{% endmacro %}


{% macro _stage_table(cte) %}
    {% set table = tieout._scratch().get('this', this) %}
    {{ return(table.incorporate(path={'identifier': table.identifier ~ '__tmp_' ~ cte})) }}
{% endmacro %}


{% macro _drop_stages() %}
    {% for cte in modules.re.findall('/\\* stored (\\w+) \\*/', execute and model.get('compiled_code') or '') %}
        {% do tieout._write('drop table if exists ' ~ tieout._stage_table(cte)) %}
    {% endfor %}
{% endmacro %}


{# The CTE `name`, of all these selects. On Trino each is a stage, so many are gathered in CTEs that are stored. #}
{% macro _union_cte(name, selects) %}
    {%- set parts = [] -%}
    {%- for some in selects | batch(60) if selects[60:] and tieout._repeats_work() -%}
        {%- do parts.append('select * from ' ~ name ~ '_' ~ loop.index) -%}
{{ tieout._union_cte(name ~ '_' ~ loop.index, some) }}{{ tieout._heavy(name ~ '_' ~ loop.index) }},

{% endfor -%}
{{ name }} as (
    {{ (parts or selects) | join('\n    union all\n    ') }}
)
{%- endmacro %}
