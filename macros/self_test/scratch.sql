{# The public macros on tables of known cases. Returns the capabilities that fail. #}
{% macro _in_scratch_schema() %}
    {% set name = 'tieout_self_test_' ~ local_md5(target.schema)[:8] %}
    {% set marker = tieout._history('tieout_made_this_schema').incorporate(path={'schema': name}) %}
    {% if adapter.check_schema_exists(marker.database, name) %}
        {% if not adapter.get_relation(marker.database, name, marker.identifier) %}
            {% do tieout._fail('the schema ' ~ name ~ " is there already, without the self-test's mark. "
                ~ 'Rename it or drop it.') %}
        {% endif %}
        {% do adapter.drop_schema(marker) %}
    {% endif %}
    {% do print('Building cases in the schema ' ~ name ~ '. If a failed query leaves it, the next run drops it.') %}
    {# No `if not exists`: what is dropped below was made here. No commit: where it can, a failure takes it all back. #}
    {% do adapter.execute('create schema ' ~ marker.without_identifier().include(database=false), auto_begin=true) %}
    {% do run_query('create table ' ~ marker ~ ' as select 1 as mark') %}

    {% do tieout._scratch().update(schema=name, nodes={}) %}
    {# Some adapters roll back when they look for a table that is missing, as the run log is. #}
    {% do tieout._remembered('relations').update({tieout._history('tieout_runs').render(): false}) %}
    {% set groups, failed = tieout._load_cases(), [] %}
    {% for check in [tieout._try_types, tieout._try_compare, tieout._try_normalize, tieout._try_match,
        tieout._try_run_log] %}
        {% do failed.extend(tieout._show_findings(check(groups))) %}
        {% if 'Column types' in failed %}
            {% do print('  not checked  compare, normalize, match and the run log') %}
            {% break %}
        {% endif %}
    {% endfor %}
    {% do tieout._scratch().clear() %}
    {# This commits. DuckDB cannot drop a table in the transaction that filled it. #}
    {% do tieout._write('select 1') %}
    {% do adapter.drop_schema(marker) %}
    {{ return(failed) }}
{% endmacro %}


{# Builds a table as dbt would a model. `source` is a query, or names a public macro for the other arguments. #}
{% macro _scratch_model(name, source) %}
    {% set table, kind = tieout._history(name), source if source.isalpha() else none %}
    {% do tieout._scratch().update(this=table) %}
    {% do run_query('create table ' ~ table ~ ' as\n' ~ (tieout[kind](*varargs, **kwargs) if kind else source)) %}
    {% do tieout._scratch().nodes.update({table.render(): {
        'unique_id': table.render(), 'name': name, 'alias': name, 'resource_type': 'model', 'database': table.database,
        'schema': table.schema, 'relation_name': table.render(),
        'config': {'meta': {'tieout': {'kind': kind, 'options': kwargs}}},
    }}) %}
    {{ return(table) }}
{% endmacro %}


{# Puts all cases in one table of text, and returns their groups by macro. Each gains its `column`, its cases
   `by_number`, and the condition that a row `is_own`. #}
{% macro _load_cases() %}
    {% set groups, rows, table = fromyaml(tieout._model_cases()), [], tieout._history('cases') %}
    {% for macro, own in groups.items() %}
        {% for group in own %}
            {% set first, type = rows | length, tieout._type(group.type or 'text') %}
            {% do group.update(column='v' ~ loop.index, by_number={}, type=type,
                lacks=tieout._lacks('read' if macro == 'normalize' else 'compare', type)) %}
            {% for case in group.cases %}
                {% do group.by_number.update({rows | length | string: case}) %}
                {% do rows.append('(' ~ rows | length ~ ', ' ~ tieout._typed_literal(case[0], 'text') ~ ', '
                    ~ tieout._typed_literal(case[-2], 'text') ~ ')') %}
            {% endfor %}
            {% do group.update(is_own='n between ' ~ first ~ ' and ' ~ (rows | length - 1)) %}
        {% endfor %}
    {% endfor %}
    {% set text = tieout._type_sql(tieout._type('text')) %}
    {% do run_query('create table ' ~ table ~ ' (n integer, a ' ~ text ~ ', b ' ~ text ~ ')') %}
    {% do run_query('insert into ' ~ table ~ ' values ' ~ rows | join(',\n')) %}
    {{ return(groups) }}
{% endmacro %}


{# The rows of these groups, with a column for each. `side` is a or b. #}
{% macro _case_table(name, groups, side, extra=[], is_typed=true) %}
    {% set items = ['n'] + extra %}
    {% for group in groups %}
        {% set cell = tieout._when(group.is_own, side) %}
        {% set value = cell if not is_typed else tieout._cast(cell, group.type) %}
        {% set collated = group.collated and tieout._collated(value, tieout._scratch().schema) %}
        {% do items.append((collated or value) ~ ' as ' ~ group.column) %}
    {% endfor %}
    {{ return(tieout._scratch_model(name, 'select\n    ' ~ tieout._list(items, 1) ~ '\nfrom ' ~ tieout._history('cases')
        ~ '\nwhere ' ~ groups | map(attribute='is_own') | join(' or '))) }}
{% endmacro %}


{# `found` has the answers by the case's number. #}
{% macro _case_findings(groups, found, otherwise='no row') %}
    {% set findings = [] %}
    {% for group in groups %}
        {% for number, case in group.by_number.items() %}
            {% do findings.append(dict(group, case=('collated ' if group.collated else '') ~ group.type.name ~ ' '
                ~ case[:-1] ~ (' with ' ~ group.options if group.options else ''), wanted=case[-1],
                found=found.get(number, otherwise))) %}
        {% endfor %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}
