{# The spec of `dispositions`. `relations` are by role, and `record` is what the table keeps of the call.
   None if an input is not built. #}
{% macro _dispositions_spec(record, relations) %}
    {% set spec = {'record': record, 'key': tieout._names('key', record.key), 'inputs': {}} %}
    {% do tieout._expect(spec.key, 'key', record.key, 'the column or columns that identify a record') %}
    {% for name in spec.key if name | lower in ['batch_id', 'problem'] + tieout._roles() %}
        {% do tieout._fail("key names '" ~ name
            ~ "', a name reserved for a column of tieout's own results. Rename it.") %}
    {% endfor %}
    {% for role, relation in relations.items() %}
        {% set columns = tieout._columns_of(relation) %}
        {% if not columns %}
            {% do tieout._not_built(relation) %}
            {{ return(none) }}
        {% endif %}
        {% set input = {'relation': relation, 'key': []} %}
        {% set holder = record.inputs[role].name %}
        {% for name in spec.key if not (role == 'received' and record.count) %}
            {% do input.key.append(tieout._required_column('key', name, holder, columns)) %}
        {% endfor %}
        {% for option,
            owner in [('batch', role), ('count', 'received'), ('masked', 'committed'), ('reason', 'dropped')] %}
            {% set name = record[option] if owner == role else none %}
            {% do tieout._expect(name is none or name is string, option, name, 'the name of one column') %}
            {% do input.update({option: name and tieout._required_column(option, name, holder, columns)}) %}
        {% endfor %}
        {% do spec.inputs.update({role: input}) %}
    {% endfor %}
    {% set masked, count = spec.inputs.committed.masked, spec.inputs.get('received', {}).get('count') %}
    {% do tieout._expect(not masked or masked.type.family == 'boolean', 'masked', record.masked, 'a boolean column') %}
    {% do tieout._expect(not count or count.type.scale == 0, 'count', record.count, 'a column of whole numbers') %}
    {% do tieout._expect(record.reason or 'dropped' not in relations, 'reason', record.reason,
        'the column that says why a record was dropped') %}

    {% set key_types = [] %}
    {% for name in spec.key %}
        {% do key_types.append(tieout._one_type(name,
            spec.inputs.values() | selectattr('key') | map(attribute='key.' ~ loop.index0))) %}
    {% endfor %}
    {% set batch_type = tieout._one_type(record.batch, spec.inputs.values() | map(attribute='batch')) if record.batch
        else tieout._type('text') %}
    {% set declared = record.get('declared') %}
    {{ return(dict(spec, key_types=key_types, batch_type=batch_type, declared=declared,
        is_declared=count is not none or declared is not none)) }}
{% endmacro %}


{% macro _roles() %}
    {{ return(['received', 'committed', 'quarantined', 'dropped']) }}
{% endmacro %}


{% macro _one_type(name, columns) %}
    {% set types = columns | map(attribute='type') | list %}
    {% if tieout._type_for_all(types) is none %}
        {% do tieout._fail("column '" ~ name ~ "' is " ~ types | map(attribute='name') | unique
            | join(' in one input and ') ~ ' in another, which have no exact common form. Cast it to one type.') %}
    {% endif %}
    {{ return(tieout._type_for_all(types)) }}
{% endmacro %}


{# The spec of a built dispositions model; none if it is not built, or has no batch. #}
{% macro _dispositions_spec_of(dispositions, node) %}
    {% set rows = tieout._recorded(dispositions, node, 'dispositions', '_inputs', 'limit 1') %}
    {% if not rows %}
        {{ return(none) }}
    {% endif %}
    {% set relations = {} %}
    {% for role, record in rows[0].inputs.items() %}
        {% do relations.update({role: tieout._recorded_relation(record, dispositions)}) %}
    {% endfor %}
    {{ return(tieout._dispositions_spec(rows[0], relations)) }}
{% endmacro %}
