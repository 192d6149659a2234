{% macro _roles() %}
    {{ return(['received', 'committed', 'quarantined', 'dropped']) }}
{% endmacro %}


{# `inputs` are in the order of the roles. #}
{% macro _new_dispositions_spec(inputs, options) %}
    {% do tieout._options('dispositions', options) %}
    {% set record, relations = dict(options, inputs={}), {} %}
    {% for role, input in zip(tieout._roles(), inputs) %}
        {% if role == 'received' and (input is number or input is string) %}
            {% do tieout._expect(input is integer and input >= 0, role, input,
                'a ref(), a source() or a whole number of records, such as 48210') %}
            {% do tieout._expect(record.count is none, 'count', record.count, 'left out where received is a number') %}
            {% do record.update({'declared': input}) %}
        {% elif input is not none or role in ('received', 'committed') %}
            {% do record.inputs.update({role: tieout._record_of(role, input)}) %}
            {% do relations.update({role: input}) %}
        {% endif %}
    {% endfor %}
    {{ return(tieout._dispositions_spec(record, relations.values())) }}
{% endmacro %}


{# The spec of a built dispositions model; none if it is not built. With no batch it has no record of its inputs
   either, so the spec is empty. #}
{% macro _dispositions_spec_of(dispositions, node=none) %}
    {% set records = tieout._recorded(dispositions, node, 'dispositions', '_inputs', 'limit 1') %}
    {{ return(records and tieout._dispositions_spec(records[0],
        tieout._map(tieout._recorded_relation, records[0].inputs.values(), dispositions))) }}
{% endmacro %}


{# `record` is what the table keeps of the call, and `relations` are its inputs. None if one is not built. #}
{% macro _dispositions_spec(record, relations) %}
    {% set key, inputs, key_types = tieout._options('dispositions', {'key': record.key}).key, {}, [] %}
    {% do tieout._expect(key, 'key', record.key, 'the column or columns that identify a record') %}
    {% for name in key if name | lower in ['batch_id', 'problem'] + tieout._roles() %}
        {% do tieout._fail("key names '" ~ name
            ~ "', a name reserved for a column of tieout's own results. Rename it.") %}
    {% endfor %}
    {% for role, relation in zip(record.inputs, relations) %}
        {% set columns, holder = tieout._built_columns(relation), record.inputs[role].name %}
        {% do return(none) if not columns %}
        {% set input = inputs.setdefault(role, {'relation': relation, 'key': []}) %}
        {% for name in key if not (role == 'received' and record.count) %}
            {% do input.key.append(tieout._required_column('key', name, holder, columns)) %}
        {% endfor %}
        {% for option in ('batch', {'received': 'count', 'committed': 'masked', 'dropped': 'reason'}.get(role))
            if record.get(option) %}
            {% do input.update({option: tieout._required_column(option, record[option], holder, columns)}) %}
        {% endfor %}
    {% endfor %}
    {% set masked, count = inputs.committed.masked, inputs.get('received', {}).count %}
    {% for option, holds, wanted in [
        ('masked', not masked or masked.type.family == 'boolean', 'a boolean column'),
        ('count', not count or count.type.scale == 0, 'a column of whole numbers'),
        ('reason', record.reason or 'dropped' not in inputs, 'the column that says why a record was dropped'),
    ] %}
        {% do tieout._expect(holds, option, record[option], wanted) %}
    {% endfor %}

    {% for name in key %}
        {% do key_types.append(tieout._one_type(name,
            inputs.values() | selectattr('key') | map(attribute='key.' ~ loop.index0))) %}
    {% endfor %}
    {{ return({
        'record': record, 'key': key, 'inputs': inputs, 'key_types': key_types,
        'batch_type': tieout._one_type(record.batch, inputs.values() | map(attribute='batch')) if record.batch
            else tieout._type('text'),
        'declared': record.get('declared'), 'is_declared': count or 'declared' in record,
    }) }}
{% endmacro %}


{% macro _one_type(name, columns) %}
    {% set types = columns | map(attribute='type') | list %}
    {{ return(tieout._type_for_all(types) or tieout._fail("column '" ~ name ~ "' is " ~ tieout._names_of(types) | unique
        | join(' in one input and ') ~ ' in another, which have no exact common form. Cast it to one type.')) }}
{% endmacro %}
