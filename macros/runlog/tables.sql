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


{% macro _history_columns(table) %}
    {% set run = {'format_version': 'integer', 'run_number': 'bigint', 'run_id': 'text',
        'run_at': 'timestamp', 'name': 'text'} %}
    {{ return(dict(run, **{
        'tieout_builds': {}.fromkeys(['model', 'kind', 'state', 'batch', 'node', 'code', 'vars', 'files', 'change'],
            'text'),
        'tieout_runs': {
            'kind': 'text', 'batch': 'text', 'batch_id': 'text', 'verdict': 'text', 'rows_checked': 'bigint',
            'discrepancies': 'bigint', 'counts': 'text', 'reasons': 'text', 'failures': 'text', 'inputs': 'text',
            'fingerprint': 'text', 'code': 'text', 'vars': 'text', 'git_commit': 'text', 'tieout_version': 'text',
            'dbt_version': 'text', 'engine_version': 'text', 'digest': 'text', 'standing': 'text', 'refusals': 'text',
            'override': 'text', 'shard': 'integer', 'shards': 'integer', 'window_start': 'date', 'warnings': 'text',
            'findings': 'text', 'as_of': 'text',
        },
        'tieout_findings': dict({'model': 'text', 'batch': 'text', 'key_columns': 'text'}, **dict(
            {}.fromkeys(tieout._numbered_names('key_', range(tieout._most_key_columns())), 'text'),
            content_hash='text', **dict(tieout._kept_columns(), faults='text')
        )),
    }[table])) }}
{% endmacro %}


{% macro _open_history() %}
    {% if not tieout._exists(tieout._history('tieout_builds')) %}
        {% do adapter.create_schema(tieout._history('tieout_builds')) %}
    {% endif %}
    {% for table in ('tieout_builds', 'tieout_runs', 'tieout_findings') %}
        {% set present, columns = tieout._stored_columns(table), [] %}
        {% for name, type in tieout._history_columns(table).items() if name not in present %}
            {% do columns.append(tieout._identifier(name) ~ ' ' ~ tieout._type_sql(tieout._type(type))) %}
        {% endfor %}
        {% for column in columns if present %}
            {% do tieout._write('alter table ' ~ tieout._history(table) ~ ' add column ' ~ column) %}
        {% endfor %}
        {% do tieout._write('create table if not exists ' ~ tieout._history(table) ~ ' (' ~ columns | join(', ') ~ ')')
            if not present %}
    {% endfor %}
    {% set stored = tieout._value_of('select max(format_version) from ' ~ tieout._history('tieout_builds')) | int %}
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
    {% set columns, rows = tieout._history_columns(table), [] %}
    {% for record in records %}
        {% set cells = [] %}
        {% for name, type in columns.items() %}
            {% set value = record.get(name) %}
            {% set value = tojson(value) if value is iterable and value is not string else value %}
            {# Trino takes several times as long to plan a cell that has a cast. #}
            {% do cells.append('null' if value is none else tieout._literal(value) if type == 'text'
                else value if value is integer else tieout._typed_literal(value, type)) %}
        {% endfor %}
        {% do rows.append('(' ~ cells | join(', ') ~ ')') %}
    {% endfor %}
    {% if rows %}
        {% do tieout._write('insert into ' ~ tieout._history(table) ~ ' (' ~ tieout._identifiers(columns) | join(', ')
            ~ ') values ' ~ rows | join(',\n')) %}
    {% endif %}
{% endmacro %}
