{# Which engines may run: those that our own tests run on, and any other once tieout.self_test has passed there. #}

{% macro _engines() %}{{ return(['duckdb', 'postgres', 'spark', 'trino']) }}{% endmacro %}


{% macro _admit() %}
    {% if execute and not tieout._is_admitted() %}
        {% do tieout._fail('tieout is not tested on ' ~ target.type ~ ', and ' ~ tieout._objection()
            ~ '. Run `dbt run-operation tieout.self_test` on this target. docs/engines.md in the package says more.') %}
    {% endif %}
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


{# What a pass stands for: all of our macros, the expressions in the packages that dispatch searches, and the macros
   that those call. Those are found in their text, as the commands load the macros without dbt's notes on them. #}
{% macro _macros_hash() %}
    {% set order, macros, texts = adapter.config.get_macro_search_order('tieout') or [project_name], [], {} %}
    {% for package in order + ['tieout'] if context.get(package) is mapping %}
        {% for name, own in context[package].items() if '__tieout_' in name
            or package == 'tieout' and not name.startswith('test_') %}
            {% do macros.append(own.macro) %}
        {% endfor %}
    {% endfor %}
    {% for macro in macros if macro.unique_id not in texts %}
        {% do texts.update({macro.unique_id: macro.macro_sql.splitlines()}) %}
        {% for package, name in (modules.re.findall('(?:(\\w+)\\.)?(\\w+) *\\(', macro.macro_sql)
            if macro.package_name != 'tieout' else []) if package not in ('tieout', 'dbt') %}
            {% set holder = context.get(package or macro.package_name) %}
            {% do macros.append(holder[name].macro) if holder is mapping and name in holder
                and holder[name].macro is defined %}
        {% endfor %}
    {% endfor %}
    {{ return('md5:' ~ local_md5(tojson([target.type, order, texts], sort_keys=true))) }}
{% endmacro %}


{# Takes the names of expressions that have no default. #}
{% macro _unsupplied() %}
    {% do tieout._fail('supply ' ~ tieout._each(target.type ~ '__tieout_@', varargs) | join(', ')
        ~ ", for which there is no standard SQL. docs/engines.md in tieout's package describes each.") %}
{% endmacro %}
