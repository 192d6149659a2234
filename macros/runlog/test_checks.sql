{# An `agrees` test that names another model is a check with no model of its own. These stand in for the compare
   models that such tests would have, under the tests' ids. #}
{% macro _test_checks(tests, models) %}
    {% set modelled = tieout._names_of(tieout._of_kind(models, tieout._check_kinds())) %}
    {% set choices, checks = tieout._map(tieout._test_check_names, tests), [] %}
    {% set taken = choices | sum(start=tieout._map(tieout._short_name, modelled)) %}
    {% for test, names in zip(tests, choices) %}
        {% set claims = tieout._map(taken.count, names) %}
        {% set name = names[claims.index(1)] if 1 in claims else test.name ~ '_' ~ test.unique_id[-10:] %}
        {% set table, home = tieout._test_table(name), tieout._home_of(test) %}
        {% set relation = api.Relation.create(database=home.database or none, schema=home.schema, identifier=table) %}
        {% do checks.append(dict(test, resource_type='model', name=name ~ '__compared', test_name=test.name,
            alias=table, database=relation.database, schema=relation.schema, relation_name=relation.render(),
            config=dict(test.config, materialized='table'))) %}
    {% endfor %}
    {{ return(checks) }}
{% endmacro %}


{# Best first. dbt's own name for a test changes with its arguments, and the history would not follow. #}
{% macro _test_check_names(test) %}
    {% do return([test.name]) if not modules.re.match('tieout_(source_)?agrees_', test.name) %}
    {% set parents = tieout._parents(test) %}
    {% set own = graph.nodes.get(test.attached_node) or parents | selectattr('resource_type', '==', 'source') | list
        | last %}
    {% set other = (parents | rejectattr('unique_id', '==', own.unique_id) | list or [own])[0] %}
    {% set name = own.name ~ ('_v' ~ own.version if own.version) %}
    {{ return([name, name ~ '_against_' ~ (other.source_name ~ '_' if other.source_name) ~ other.name]) }}
{% endmacro %}


{# PostgreSQL cuts a name at 63 bytes. #}
{% macro _test_table(name) %}
    {{ return('tieout_' ~ (name if modules.re.fullmatch('[a-z0-9_]{1,44}', name)
        else modules.re.sub('[^a-z0-9]', '_', name | lower)[:35] ~ '_' ~ local_md5(name)[:8]) ~ '__compared') }}
{% endmacro %}


{# The node in whose schema a test keeps its rows, so that they gain no reader: a model, if both sides share its schema
   and the test has not been given one, and otherwise the test. #}
{% macro _home_of(test) %}
    {% set sides = tieout._parents(test) %}
    {% set own = sides | rejectattr('resource_type', '==', 'source') | first %}
    {{ return(own if own and test.config.schema == 'dbt_test__audit'
        and sides | selectattr('database', '==', own.database) | selectattr('schema', '==', own.schema) | list == sides
        else test) }}
{% endmacro %}


{# Makes those schemas before the tests' threads would race for them, and drops the tables that tests have left in the
   target's schema, where they all used to be. #}
{% macro _make_room_for_tests(checks) %}
    {% set tests = checks | sum(attribute='models', start=[]) | selectattr('test_name')
        | unique(true, 'relation_name') %}
    {% for table in tieout._map(tieout._relation_of, tests) if not tieout._exists(table) and tieout._may_write(table) %}
        {% do adapter.create_schema(table) %}
    {% endfor %}
    {% set in_use = tieout._checks().values() | map(attribute='relation_name') | list %}
    {% for row in run_query('select distinct name from ' ~ tieout._history('tieout_builds')
        ~ " where kind = 'compare' and node like " ~ tieout._literal('test.' ~ project_name ~ '.%')).rows %}
        {% set table = tieout._history(tieout._test_table(row[0])) %}
        {% do tieout._write('drop table ' ~ table) if table.render() not in in_use and tieout._is_in_catalog(table) %}
    {% endfor %}
{% endmacro %}
