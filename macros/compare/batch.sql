{# What history says of tonight's batch. compare looks it up once and stores it in its table, so that
   everything below judges the same batch, also when it is built by a later command. #}
{% macro _new_batch(spec) %}
    {% set name, as_of = tieout._name_of(model), tieout._as_of() %}
    {% set tonight = tieout._literal(as_of) %}
    {% set earlier = 'batch < ' ~ tonight %}
    {% set last, slice = tieout._last_counted(name, earlier), tieout._slice(spec, name, as_of, earlier) %}
    {% set same_shard = slice.shard and '(shards = ' ~ slice.shards ~ ' and shard = ' ~ slice.shard ~ ')' %}
    {% set alike = tieout._last_counted(name, earlier ~ ' and ' ~ (same_shard or 'window_start is not null'))
        if slice else none %}
    {% set covering = tieout._last_counted(name, earlier ~ ' and (shard is null or ' ~ same_shard ~ ')')
        if same_shard else last %}
    {% set batch = {
        'name': name,
        'as_of': as_of,
        'run_id': invocation_id,
        'is_ahead': tieout._lies_ahead(as_of),
        'slice': slice,
        'baseline': tieout._baseline(last),
        'own_baseline': tieout._baseline(tieout._last_counted(name, 'override is null and batch = ' ~ tonight)),
        'slice_baseline': tieout._baseline(alike),
        'later': tieout._last_counted(name, 'batch > ' ~ tonight).get('batch'),
        'same_files_as': covering.batch if covering and tieout._has_same_files(covering.inputs) else none,
        'override': tieout._override(spec, name, as_of),
    } %}
    {% if batch.later %}
        {% do exceptions.warn(name ~ ': the batch ' ~ as_of ~ ' is older than ' ~ batch.later
            ~ ', so it changes no history.' ~ (' If that one was a mistake, build it again without its override.'
            if tieout._lies_ahead(batch.later) else '')) %}
    {% elif batch.same_files_as %}
        {% do exceptions.warn(name ~ ': stuck export. Every input file is byte for byte that of the batch '
            ~ batch.same_files_as ~ ', so this batch is no sighting.') %}
    {% endif %}
    {{ return(batch) }}
{% endmacro %}


{% macro _baseline(record) %}
    {{ return(record and {'batch': record.batch, 'counts': record.counts}) }}
{% endmacro %}


{% macro _lies_ahead(batch) %}
    {{ return(tieout._seconds_from(tieout._run_at(), batch) > tieout._most_seconds_ahead()) }}
{% endmacro %}


{# A query for the records of the batches that count. An override is withdrawn when its batch is built again and
   refused. #}
{% macro _counted_runs(name) -%}
select * from (
    select
        *,
        max(case when standing = 'refused' then run_number else 0 end) over (partition by batch) as refused_in
    from {{ tieout._history('tieout_runs') }}
    where name = {{ tieout._literal(name) }}
) as records
where
    standing = 'counted'
    and case when override is null then not {{ tieout._is_ahead_sql() }} else run_number > refused_in end
{%- endmacro %}


{# The record of the newest batch that counts and meets the condition; empty if there is none. #}
{% macro _last_counted(name, condition) %}
    {% do return({}) if not tieout._exists(tieout._history('tieout_runs')) %}
    {% set query %}
        select batch, shard, counts, inputs from ({{ tieout._counted_runs(name) }}) as counted
        where {{ condition }}
        order by batch desc, run_number desc limit 1
    {% endset %}
    {% for batch, shard, counts, inputs in run_query(query).rows %}
        {{ return({'batch': batch, 'shard': shard | int, 'counts': fromjson(counts), 'inputs': fromjson(inputs)}) }}
    {% endfor %}
    {{ return({}) }}
{% endmacro %}


{# A table may change while the files beside it do not, so only a reconciliation of files alone can be stuck. #}
{% macro _has_same_files(inputs) %}
    {% set above = tieout._ancestors(model) %}
    {% for node in above.values() if node.resource_type == 'source' and not tieout._export_options(node) %}
        {{ return(false) }}
    {% endfor %}
    {# A model that reads exports itself has no receipt yet, like one that broke. #}
    {% set files = tieout._input_files(dict(above, own=model), {model.unique_id: {'status': 'error'}}) %}
    {% for id in model.depends_on.nodes if id in graph.nodes
        and not tieout._input_files(dict(tieout._ancestors(graph.nodes[id]), **{id: graph.nodes[id]})) %}
        {{ return(false) }}
    {% endfor %}
    {% set prints = [] %}
    {% for each in (files, inputs) %}
        {% do prints.append(zip(each | map(attribute='model'), each | map(attribute='sha256') | map('string'))
            | sort) %}
    {% endfor %}
    {{ return(files and not files | rejectattr('sha256') | list and prints[0] == prints[1]) }}
{% endmacro %}


{# The reason for which this batch counts whatever its size; none if nobody gave one. #}
{% macro _override(spec, name, as_of) %}
    {% set by_name, reasons = var('tieout_override', {}), {} %}
    {% do tieout._expect(by_name is mapping and not by_name.values() | reject('mapping') | list,
        'the var tieout_override', by_name,
        "reasons by reconciliation and batch, such as {orders: {2026-03-31: 'the archive was purged'}}") %}
    {% for known in by_name if known not in tieout._checks() %}
        {% do exceptions.warn("tieout_override names '" ~ known ~ "', which is no reconciliation."
            ~ tieout._hint(known, tieout._checks() | list)) %}
    {% endfor %}
    {% for place, overrides in [('override', spec.override), ('tieout_override', by_name.get(name, {}))] %}
        {% for batch, reason in overrides.items() %}
            {% do tieout._expect(reason is string and reason | trim, place ~ '.' ~ batch, reason, 'the reason') %}
            {% do reasons.update({tieout._moment('a batch in ' ~ place, batch): reason}) %}
        {% endfor %}
    {% endfor %}
    {{ return(reasons.get(as_of)) }}
{% endmacro %}


{# Whether the earlier command that built this batch found that its results do not add up, or are stale. #}
{% macro _is_unsound(batch) %}
    {% set runs = tieout._history('tieout_runs') %}
    {% set query %}
        select count(*) from {{ runs }}
        where name = {{ tieout._literal(batch.name) }} and run_id = {{ tieout._literal(batch.run_id) }}
            and standing is null
    {% endset %}
    {{ return(tieout._exists(runs) and tieout._value_of(query) > 0) }}
{% endmacro %}
