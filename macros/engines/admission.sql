{# Which engines may run, and how each one's expressions are found. #}

{% macro _engines() %}{{ return(['duckdb', 'postgres', 'spark', 'trino']) }}{% endmacro %}

{# The engine's version of a macro. It takes that macro's place for the rest of this node, because a model asks
   for some of them a thousand times, and each miss in dbt's search builds an exception. The brackets hide the call
   from dbt's parser, which fails on a name that is no literal. #}
{% macro _dispatch(name) %}
    {% if target.type not in tieout._engines() %}
        {% do tieout._fail('tieout runs on ' ~ tieout._engines()[:-1] | join(', ') ~ ' and ' ~ tieout._engines()[-1]
            ~ ', and this target is ' ~ target.type ~ '.') %}
    {% endif %}
    {% do tieout.update({name: adapter['dispatch']('tieout' ~ name, 'tieout')}) %}
    {{ return(tieout[name]) }}
{% endmacro %}
