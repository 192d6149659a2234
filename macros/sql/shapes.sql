{# Where an engine needs another shape of query, and not only another function. Each has a default. #}

{# A value as the engine's own text, with nothing lost and no zeros after a time's last digit. #}
{% macro _plain_text(value, type) %}{{ return(tieout._dispatch('_plain_text')(value, type)) }}{% endmacro %}

{% macro default__tieout_plain_text(value, type) %}{{ return(tieout._cast(value, 'text')) }}{% endmacro %}


{# A query for each of `rows` so many times, numbered from 1 in the column `name`. `rows` is a CTE's name, or a query in
   brackets, and `count` may name its columns. #}
{% macro _copied(rows, count, name) %}{{ return(tieout._dispatch('_copied')(rows, count, name)) }}{% endmacro %}

{% macro default__tieout_copied(rows, count, name) %}
    {{ return('select\n        ' ~ tieout._list(['*', tieout._count_up_to(count) ~ ' as ' ~ name]) ~ '\n    from '
        ~ rows ~ (' as originals' if rows.startswith('(') else '')) }}
{% endmacro %}


{# Whether the engine also runs a CTE afresh for each use, so that one which is read often must become a table. #}
{% macro _repeats_work() %}{{ return(tieout._dispatch('_repeats_work')()) }}{% endmacro %}

{% macro default__tieout_repeats_work() %}{{ return(false) }}{% endmacro %}


{# The statement that removes all of a table's rows. #}
{% macro _emptying(table) %}{{ return(tieout._dispatch('_emptying')(table)) }}{% endmacro %}

{% macro default__tieout_emptying(table) %}{{ return('truncate table ' ~ table) }}{% endmacro %}
