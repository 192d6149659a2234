{# Which engines may run, and how each one's expressions are found. #}

{# Those that our own tests run on. Any other needs a pass of tieout.self_test on its target. #}
{% macro _engines() %}{{ return(['duckdb', 'postgres', 'spark', 'trino']) }}{% endmacro %}


{# The engine's version of a macro. It takes that macro's place for the rest of this node, because a model asks
   for some of them a thousand times, and each miss in dbt's search builds an exception. The brackets hide the call
   from dbt's parser, which fails on a name that is no literal. #}
{% macro _dispatch(name) %}
    {% if target.type not in tieout._engines() and execute and not tieout._is_admitted() %}
        {% do tieout._fail('tieout is not tested on ' ~ target.type ~ ', and ' ~ tieout._objection()
            ~ '. Run `dbt run-operation tieout.self_test` on this target. docs/engines.md in the package says more.') %}
    {% endif %}
    {% do tieout.update({name: adapter['dispatch']('tieout' ~ name, 'tieout')}) %}
    {{ return(tieout[name]) }}
{% endmacro %}


{# Takes the names of expressions that have no default. #}
{% macro _unsupplied() %}
    {% do tieout._fail('supply ' ~ tieout._each(target.type ~ '__tieout_@', varargs) | join(', ')
        ~ ", for which there is no standard SQL. docs/engines.md in tieout's package describes each.") %}
{% endmacro %}


{% macro _is_admitted() %}
    {{ return(target.type in tieout._engines() or not tieout._objection()) }}
{% endmacro %}


{% macro _objection() %}
    {{ return(tieout._once('admission', 'objection', tieout._find_objection)) }}
{% endmacro %}


{# It uses none of the engine's expressions, as they are what is in doubt. #}
{% macro _find_objection() %}
    {% set table = tieout._history('tieout_self_test') %}
    {% if not adapter.get_relation(table.database, table.schema, table.identifier) %}
        {{ return('this target has no pass of its self-test') }}
    {% endif %}
    {{ return(none if tieout._value_of('select macros from ' ~ table) == tieout._macros_hash()
        else "tieout or the engine's macros have changed since its self-test passed") }}
{% endmacro %}


{# By name, the macro that dbt's dispatch finds for each expression. #}
{% macro _expressions() %}
    {% set found = {} %}
    {% for name in tieout | sort if name.startswith('default__tieout_') %}
        {% do found.update({name[16:]: adapter['dispatch'](name[9:], 'tieout').macro}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# What a pass stands for: all of our macros, the engine's expressions, and the macros that those call.
   Those are found in their text, as the commands load the macros without dbt's notes on them. #}
{% macro _macros_hash() %}
    {% set expressions, texts = tieout._expressions(), {} %}
    {% set macros = expressions.values() | list %}
    {% for name, own in tieout.items() if name[1:] not in expressions and not name.startswith('test_') %}
        {% do macros.append(own.macro) %}
    {% endfor %}
    {% for macro in macros if macro.unique_id not in texts %}
        {% do texts.update({macro.unique_id: macro.macro_sql.splitlines()}) %}
        {% for package, name in modules.re.findall('(?:(\\w+)\\.)?(\\w+) *\\(', macro.macro_sql)
            if macro.package_name != 'tieout' and package not in ('tieout', 'dbt') %}
            {% set holder = context.get(package or macro.package_name) %}
            {% do macros.append(holder[name].macro) if holder is mapping and name in holder
                and holder[name].macro is defined %}
        {% endfor %}
    {% endfor %}
    {{ return('md5:' ~ local_md5(tojson([target.type, expressions.values() | map(attribute='unique_id') | list, texts],
        sort_keys=true))) }}
{% endmacro %}
