{# History is kept in plain tables that the hooks make and append to. They are no models, so nothing that
   rebuilds or configures models can wipe them. #}

{% macro _version() %}{{ return('0.1.0') }}{% endmacro %}

{# Raise it, and migrate in _open_history, when a stored column changes its meaning. A new column only goes last. #}
{% macro _format_version() %}{{ return(1) }}{% endmacro %}


{% macro _most_key_columns() %}{{ return(16) }}{% endmacro %}


{% macro _kept_columns() %}
    {{ return({'outcome': 'text', 'status': 'text', 'first_seen': 'timestamp', 'last_seen': 'timestamp',
        'sightings': 'integer', 'confirmed_at': 'timestamp', 'cleared_at': 'timestamp', 'accepted_until': 'date'}) }}
{% endmacro %}


{# Each column's type, in their stored order. #}
{% macro _history_columns(table) %}
    {% set columns = {'format_version': 'integer', 'run_number': 'bigint', 'run_id': 'text', 'run_at': 'timestamp',
        'name': 'text'} %}
    {% set keys = tieout._numbered_names('key_', range(tieout._most_key_columns())) %}
    {% set types = dict(tieout._kept_columns(), rows_checked='bigint', discrepancies='bigint', shard='integer',
        shards='integer', window_start='date') %}
    {% for name in {
        'tieout_builds': ['model', 'kind', 'state', 'batch', 'node', 'code', 'vars', 'files', 'change'],
        'tieout_runs': ['kind', 'batch', 'batch_id', 'verdict', 'rows_checked', 'discrepancies', 'counts', 'reasons',
            'failures', 'inputs', 'fingerprint', 'code', 'vars', 'git_commit', 'tieout_version', 'dbt_version',
            'engine_version', 'digest', 'standing', 'refusals', 'override', 'shard', 'shards', 'window_start',
            'warnings', 'findings', 'as_of'],
        'tieout_findings': ['model', 'batch', 'key_columns'] + keys + ['content_hash']
            + tieout._kept_columns() | list + ['faults'],
    }[table] %}
        {% do columns.update({name: types.get(name, 'text')}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _open_history() %}
    {% set builds = tieout._history('tieout_builds') %}
    {% do adapter.create_schema(builds) if not tieout._exists(builds) %}
    {% for name in ('tieout_builds', 'tieout_runs', 'tieout_findings') %}
        {% set table, present, lacking = tieout._history(name), tieout._stored_columns(name), [] %}
        {% for column, type in tieout._history_columns(name).items() if column not in present %}
            {% do lacking.append(tieout._identifier(column) ~ ' ' ~ tieout._type_sql(tieout._type(type))) %}
        {% endfor %}
        {% for column in lacking if present %}
            {% do tieout._write('alter table ' ~ table ~ ' add column ' ~ column) %}
        {% endfor %}
        {% do tieout._write('create table if not exists ' ~ table ~ ' (' ~ lacking | join(', ') ~ ')') if not present %}
    {% endfor %}
    {% set stored = tieout._value_of('select max(format_version) from ' ~ builds) | int %}
    {% if stored > tieout._format_version() %}
        {% do exceptions.raise_compiler_error(tieout._history('tieout_runs') ~ ' has format ' ~ stored
            ~ ', which a later tieout wrote. Upgrade the package.') %}
    {% endif %}
    {% for view, sql in tieout._history_views().items() %}
        {% do tieout._write('create or replace view ' ~ tieout._history(view) ~ ' as ' ~ sql) %}
    {% endfor %}
{% endmacro %}


{% macro _stored_columns(table) %}
    {{ return(tieout._describe(tieout._history(table)) | map('first') | list) }}
{% endmacro %}


{# A history table for a `from`, with the columns that no build has added to it yet; none if it is not there. #}
{% macro _readable_history(table) %}
    {% set present, lacking = tieout._stored_columns(table), [] %}
    {% for name, type in tieout._history_columns(table).items() if present and name not in present %}
        {% do lacking.append(tieout._typed_literal(none, type) ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return('(select *, ' ~ lacking | join(', ') ~ ' from ' ~ tieout._history(table) ~ ') as ' ~ table if lacking
        else tieout._history(table).render() if present else none) }}
{% endmacro %}


{# One statement, so that a killed process leaves all of the records or none. #}
{% macro _append(table, records) %}
    {% set columns = tieout._history_columns(table) %}
    {% set insert %}
        insert into {{ tieout._history(table) }} ({{ tieout._identifiers(columns) | join(', ') }}) values
        {%- for record in records %}{{ ',' if not loop.first }}
        (
            {%- for name, type in columns.items() %}
            {%- set value = record.get(name) %}
            {%- set value = tojson(value) if value is iterable and value is not string else value %}
            {#- Trino takes several times as long to plan a cell that has a cast. #}
            {{- 'null' if value is none else tieout._literal(value) if type == 'text'
                else value if value is integer else tieout._typed_literal(value, type) }}{{ ', ' if not loop.last }}
            {%- endfor -%}
        )
        {%- endfor %}
    {% endset %}
    {% do tieout._write(insert) if records %}
{% endmacro %}
