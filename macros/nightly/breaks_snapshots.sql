{# tieout_findings holds a snapshot of a breaks model for each batch that counted. Its row with no outcome
   shows that it is there, even when it has no break, and names the digits of the others' `faults`. A batch built
   again adds one, and the last is used. #}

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
    {% set as_of, run_id, _, faults = (own | selectattr(0, '<', batch.as_of) if is_continued else own)
        | first | default(('', none, none, none)) %}
    {{ return({'batch': as_of, 'run_id': run_id, 'faults': fromjson(faults or '[]'), 'is_continued': is_continued}) }}
{% endmacro %}


{% macro _earlier_breaks(spec) %}
    {%- set run_id, keys = spec.snapshot.run_id, [] -%}
    {%- for column in spec.key -%}
        {%- do keys.append(tieout._cast('key_' ~ loop.index if run_id else 'null', tieout._kept_type(column))) -%}
    {%- endfor -%}
snapshot_rows {{ tieout._materialized() }} (
    {%- if run_id %}
    select * from {{ tieout._history('tieout_findings') }}
    where
        name = {{ tieout._literal(spec.batch.name) }} and model = {{ tieout._literal(model.alias) }}
        and run_id = {{ tieout._literal(run_id) }} and outcome is not null
    {%- else %}
    select {{ tieout._null_text() }} as content_hash
    where false
    {%- endif %}
),

earlier as (
    select
        {{ tieout._as_numbered('_key_', keys) }},
        {{ tieout._as_numbered('_id_', tieout._key_ids(spec, keys)) }},
        {%- for name, type in tieout._kept_columns().items() %}
        {{ tieout._cast('null', type) ~ ' as ' if not run_id }}{{ name }},
        {%- endfor %}
        content_hash as _content,
        {{ tieout._aligned_faults(spec) }} as _faults
    from snapshot_rows
)
{%- endmacro %}


{# From the hook, because Spark cannot take two writers to one table. #}
{% macro _keep_snapshot(run, node, check) %}
    {% set compared = tieout._relation_of(check.node) %}
    {% set spec, batch = tieout._spec_of(compared, check.node), tieout._judged_batch(compared) %}
    {% do return(none) if not tieout._snapshot_before(spec, batch, node.alias).is_continued
        or tieout._is_unsound(batch) %}
    {% set heading = dict(run, model=node.alias, batch=batch.as_of, key_columns=tieout._key_signature(spec),
        faults=tojson(tieout._fault_names(spec))) %}
    {% set marker, cells = {}, {'content_hash': '_content', 'faults': '_faults'} %}
    {% for name, type in tieout._history_columns('tieout_findings').items() %}
        {% do marker.update({name: tieout._typed_literal(heading.get(name), type)}) %}
    {% endfor %}
    {% do cells.update(zip(tieout._kept_columns(), tieout._kept_columns())) %}
    {% do cells.update(zip(tieout._numbered_names('key_', spec.key),
        tieout._kept_texts(spec, tieout._identifiers(tieout._names_of(spec.key))))) %}
    {% set insert %}
        insert into {{ tieout._history('tieout_findings') }} ({{ tieout._identifiers(marker) | join(', ') }})
        select {{ marker.values() | join(', ') }}
        union all
        select {{ dict(marker, **cells).values() | join(', ') }} from {{ tieout._relation_of(node) }}
    {% endset %}
    {% do tieout._write(insert) %}
{% endmacro %}
