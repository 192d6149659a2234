{# A model's SQL is written from the columns of its inputs, so there is none until they are built. #}

{# The body of the `call`, given what the macro `find` returns for the other arguments. While dbt parses, or if `find`
   returns none, a stand-in. The body cannot see its macro's `kwargs`, so those go to `find`. #}
{% macro _when_built(find) %}
    {% do tieout._admit() %}
    {% set spec = find(*varargs) if execute else none %}
    {{ return(caller(spec) if spec is not none else '-- tieout writes this query from the columns of its inputs, '
        ~ 'once they are built.\nselect 1 as not_built') }}
{% endmacro %}


{# Every result is a table, so that querying it reads no input again. Its `kind` tells the tests and the run log what
   it is. #}
{% macro _configure(kind) %}
    {% do config(materialized='table', meta={'tieout': dict({'kind': kind}, **kwargs)}) %}
{% endmacro %}


{# An input may be missing while dbt compiles, but not in a command that runs the query. #}
{% macro _is_built(relation, is_there=none) %}
    {% set is_there = tieout._exists(relation) if is_there is none else is_there %}
    {% if not is_there and flags.WHICH in ('run', 'build', 'test', 'retry', 'show') %}
        {% do tieout._fail(relation.render() ~ ' is not in the warehouse. Build it first, or check its name.') %}
    {% endif %}
    {{ return(is_there) }}
{% endmacro %}


{# An input's columns; an empty list where it may be missing, and is. #}
{% macro _built_columns(relation) %}
    {% set columns = tieout._columns_of(relation) %}
    {% do tieout._is_built(relation, columns != []) %}
    {{ return(columns) }}
{% endmacro %}


{# The columns of an input that must be what `wanted` says, as these `names` show. None if it is not built. #}
{% macro _columns_with(place, relation, names, wanted) %}
    {% do tieout._check_relation(place, relation) %}
    {% set columns = tieout._built_columns(relation) %}
    {% for name in names if columns %}
        {% do tieout._expect(tieout._find_column(columns, name), place, relation.identifier, wanted) %}
    {% endfor %}
    {{ return(columns or none) }}
{% endmacro %}
