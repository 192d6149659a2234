{# Spark copies a CTE's plan to each place that reads it, so the plan of many rules grows beyond what it can work out.
   There, such a match is built in stages: each CTE that is marked becomes a table, which a post-hook drops. A stage
   may read only its own CTEs and those that are marked. #}

{% macro _stage_end(spec, cte) %}
    {{ return('/* stage ' ~ invocation_id ~ ' ' ~ cte ~ ' */' if spec.is_staged else '') }}
{% endmacro %}


{% macro _needs_stages(spec) %}
    {{ return(tieout._copies_plans() and flags.WHICH in ('run', 'build', 'retry')
        and (spec.texts or spec.rules | length > 6)) }}
{% endmacro %}


{# `sql` is a query without its first `with`. #}
{% macro _in_stages(sql) %}
    {% set parts, stored = modules.re.split('/\\* stage ' ~ invocation_id ~ ' (\\w+) \\*/', sql), [] %}
    {% for ctes, name in zip(parts[:-1:2], parts[1::2]) %}
        {% set table = this.incorporate(path={'identifier': this.identifier ~ '__' ~ name}) %}
        {% do tieout._remembered('stages').setdefault(model.unique_id, []).append(table) %}
        {% do tieout._write('drop table if exists ' ~ table) %}
        {% set needed = [] %}
        {% for cte, text in stored if cte in ctes %}
            {% do needed.append(text) %}
        {% endfor %}
        {% do tieout._write('create table ' ~ table ~ ' as with ' ~ needed | join ~ ctes.rstrip().rstrip(',')
            ~ '\nselect * from ' ~ name) %}
        {% do stored.append((name, name ~ ' as (select * from ' ~ table ~ '),\n')) %}
    {% endfor %}
    {{ return('with ' ~ stored | map('last') | join ~ parts[-1]) }}
{% endmacro %}


{% macro _drop_stages() %}
    {% for table in (tieout._remembered('stages').pop(model.unique_id, []) if execute else []) %}
        {% do tieout._write('drop table if exists ' ~ table) %}
    {% endfor %}
{% endmacro %}
