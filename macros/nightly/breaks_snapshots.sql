{# tieout_findings holds a snapshot of a breaks model for each batch that counted. Its row with no outcome
   shows that it is there, even when it has no break, and names the digits of the others' `faults`. A batch built
   again adds one, and the last is used. #}

{# Breaks under another key cannot be followed, so its history is apart. #}
{% macro _key_signature(spec) %}
    {% set columns = [] %}
    {% for column in spec.key %}
        {% do columns.append([column.name | lower, tieout._kept_type(column).family]) %}
    {% endfor %}
    {{ return(tojson(columns)) }}
{% endmacro %}


{# The snapshot that tonight builds on if `is_continued`, and otherwise shows unchanged. #}
{% macro _snapshot_before(spec, batch, name) %}
    {% set findings = tieout._readable_history('tieout_findings') %}
    {% set query %}
        select batch, run_id, key_columns, faults from {{ findings }}
        where name = {{ tieout._literal(batch.name) }} and model = {{ tieout._literal(name) }} and outcome is null
            and batch in (select batch from ({{ tieout._counted_runs(batch.name) }}) as counted)
        order by batch desc, run_number desc
    {% endset %}
    {% set all = run_query(query).rows if findings else [] %}
    {% set own = all | selectattr(2, '==', tieout._key_signature(spec)) | list %}
    {% set is_continued = batch.standing == 'counted' and not (own and own[0][0] > batch.as_of) %}
    {% do tieout._say(name ~ ': the key has changed, so its breaks start again.') if all and not own %}
    {% for as_of, run_id, _, faults in own if not is_continued or as_of < batch.as_of %}
        {{ return({'batch': as_of, 'run_id': run_id, 'faults': fromjson(faults or '[]'),
            'is_continued': is_continued}) }}
    {% endfor %}
    {{ return({'is_continued': is_continued}) }}
{% endmacro %}


{% macro _earlier_breaks(spec, rules) %}
    {%- set is_there = 'run_id' in rules.snapshot -%}
    {%- set keys, items = [], [] -%}
    {%- for column in spec.key -%}
        {%- do keys.append(tieout._cast('key_' ~ loop.index if is_there else 'null', tieout._kept_type(column))) -%}
    {%- endfor -%}
    {%- for name, type in tieout._kept_columns().items() -%}
        {%- do items.append(name if is_there else tieout._cast('null', type) ~ ' as ' ~ name) -%}
    {%- endfor -%}
snapshot_rows {{ tieout._materialized() }} (
    {%- if is_there %}
    select * from {{ tieout._history('tieout_findings') }}
    where
        name = {{ tieout._literal(rules.batch.name) }} and model = {{ tieout._literal(model.alias) }}
        and run_id = {{ tieout._literal(rules.snapshot.run_id) }} and outcome is not null
    {%- else %}
    select {{ tieout._null_text() }} as content_hash
    where false
    {%- endif %}
),

earlier as (
    select
        {{ tieout._list(tieout._named(keys, tieout._numbered_names('_key_', keys))
            + tieout._named(tieout._key_ids(spec, keys), tieout._numbered_names('_id_', keys)) + items) }},
        content_hash as _content,
        {{ tieout._aligned_faults(spec, rules.snapshot) }} as _faults
    from snapshot_rows
)
{%- endmacro %}


{# From the hook, because Spark cannot take two writers to one table. #}
{% macro _keep_snapshot(run, node, check) %}
    {% set compared = tieout._relation_of(check.node) %}
    {% set spec, batch = tieout._spec_of(compared, check.node), tieout._judged_batch(compared) %}
    {% if not tieout._snapshot_before(spec, batch, node.alias).is_continued or tieout._is_unsound(batch) %}
        {{ return(none) }}
    {% endif %}
    {% set heading = dict(run, model=node.alias, batch=batch.as_of, key_columns=tieout._key_signature(spec),
        faults=tojson(tieout._fault_names(spec))) %}
    {% set stored = dict(zip(tieout._kept_columns(), tieout._kept_columns()), content_hash='_content',
        faults='_faults') %}
    {% for column in spec.key %}
        {% do stored.update({'key_' ~ loop.index: tieout._as_text(tieout._identifier(column.name),
            tieout._kept_type(column))}) %}
    {% endfor %}
    {% set columns, marker, cells = tieout._history_columns('tieout_findings'), [], [] %}
    {% for name, type in columns.items() %}
        {% do marker.append(tieout._typed_literal(heading.get(name), type)) %}
        {% do cells.append(stored.get(name, marker[-1])) %}
    {% endfor %}
    {% do tieout._write('insert into ' ~ tieout._history('tieout_findings') ~ ' ('
        ~ tieout._identifiers(columns) | join(', ') ~ ') select ' ~ marker | join(', ') ~ ' union all select '
        ~ cells | join(', ') ~ ' from ' ~ tieout._relation_of(node)) %}
{% endmacro %}
