{# A ledger's spec: its stages, each resolved against its own columns and those of the stage before.
   `records` are the stages as the ledger table keeps them. None if a stage is not built. #}
{% macro _ledger_spec(key, total, records, relations) %}
    {% set spec = {'key': tieout._names('key', key), 'total': total, 'stages': []} %}
    {% do tieout._expect(total is none or total is string, 'total', total, 'the name of one column') %}
    {% for name in spec.key + ([total] if total else [])
        if name | lower in ['position', 'stage', 'action', 'reason', 'field', 'old_value', 'new_value', 'content'] %}
        {% do tieout._fail("key or total names '" ~ name
            ~ "', a name reserved for a column of the audit trail. Rename it.") %}
    {% endfor %}
    {% for record in records %}
        {% set columns = tieout._columns_of(relations[loop.index0]) %}
        {% if not columns %}
            {% do tieout._not_built(relations[loop.index0]) %}
            {{ return(none) }}
        {% endif %}
        {% do spec.stages.append(tieout._stage(spec, loop.index0, record, relations[loop.index0], columns)) %}
    {% endfor %}
    {% set key_types = [] %}
    {% for name in spec.key %}
        {% do key_types.append(tieout._type_for_all(spec.stages | map(attribute='key.' ~ loop.index0 ~ '.type'))
            or tieout._type('text')) %}
    {% endfor %}
    {% set amounts = spec.stages | map(attribute='total.type') | list if total else [tieout._type('integer')] %}
    {{ return(dict(spec, key_types=key_types,
        total_type=tieout._total_type("total names '" ~ total ~ "', ", amounts))) }}
{% endmacro %}


{% macro _stage(spec, position, record, relation, columns) %}
    {% set place = 'the stage ' ~ record.name %}
    {% set options = record.options %}
    {% do tieout._check_options(place, options, ['model', 'drop', 'fan_out', 'changes'], ['drop_repeats']) %}
    {% if position == 0 and options %}
        {% do tieout._fail(place
            ~ ' is the first, and rules are evaluated on the stage before. Move them to the next stage.') %}
    {% endif %}
    {% set stage = {
        'position': position,
        'name': record.name,
        'record': record,
        'relation': relation,
        'columns': columns | rejectattr('name', 'in', tieout._own_columns()) | list,
        'provenance': ['_file', '_row'] | select('in', columns | map(attribute='name') | list) | list,
        'key': [],
        'drop_repeats': options.get('drop_repeats', false),
        'drop': tieout._conditions(place ~ ': drop', options.get('drop'), "{'cancelled': \"status = 'cancelled'\"}"),
        'fan_out': tieout._conditions(place ~ ': fan_out', options.get('fan_out'),
            "{'one row for each parcel': 'parcels'}"),
    } %}
    {% do tieout._expect(stage.fan_out | length <= 1, place ~ ': fan_out', stage.fan_out, 'one named rule') %}
    {% if 'unexplained' in stage.drop or 'unexplained' in stage.fan_out %}
        {% do tieout._fail(place ~ " has a rule named 'unexplained', the audit trail's word for no rule. Rename it.") %}
    {% endif %}
    {% for name in spec.key %}
        {% do stage.key.append(tieout._required_column('key', name, record.name, stage.columns)) %}
    {% endfor %}
    {% do stage.update({'total': tieout._required_column('total', spec.total, record.name, stage.columns) if spec.total
        else none}) %}
    {% do stage.update({'currency': tieout._stage_currency(stage, columns, record.get('currencies', []))}) %}
    {% do stage.update({'shared': tieout._shared_columns(place, spec.stages[-1], stage, options.get('changes') or {})
        if position else []}) %}
    {{ return(stage) }}
{% endmacro %}


{# The columns by which a row is followed from one stage to the next, each with the reason why it may change. #}
{% macro _shared_columns(place, before, stage, changes) %}
    {% do tieout._expect(changes is mapping, place ~ ': changes', changes,
        "reasons by column, such as {'amount': 'converted to EUR'}") %}
    {% set shared = [] %}
    {% for column in stage.columns %}
        {% set earlier = tieout._find_column(before.columns, column.name) %}
        {% if earlier %}
            {% do shared.append({
                'name': column.name,
                'alias': '_value_' ~ (shared | length + 1),
                'before': earlier,
                'after': column,
                'type': tieout._common_type(earlier.type, column.type) or tieout._type('text'),
                'is_key': column in stage.key,
                'is_total': column == stage.total,
                'why': none,
            }) %}
        {% endif %}
    {% endfor %}
    {% if not shared %}
        {% do tieout._fail(place ~ ' has no column in common with ' ~ before.name
            ~ ', so its rows cannot be followed. Keep a key in both.') %}
    {% endif %}
    {% for name, why in changes.items() %}
        {% do tieout._expect(why is string and why | trim and why != 'unexplained', place ~ ': changes.' ~ name, why,
            'the reason for the change') %}
        {% do tieout._required_column(place ~ ': changes', name, 'this stage or the one before',
            shared).update({'why': why}) %}
    {% endfor %}
    {{ return(shared) }}
{% endmacro %}


{# The spec of a built ledger, for the audit trail and the test; none if it is not built. #}
{% macro _ledger_spec_of(ledger, node) %}
    {% set rows = tieout._recorded(ledger, node, 'stage_ledger', '_stage',
        'order by ' ~ tieout._identifier('position')) %}
    {% if rows is none %}
        {{ return(none) }}
    {% elif not rows %}
        {% do tieout._fail(ledger.identifier ~ ' has lost its rows. Build it again.') %}
    {% endif %}
    {% set relations = [] %}
    {% for record in rows %}
        {% do relations.append(tieout._recorded_relation(record, ledger)) %}
    {% endfor %}
    {{ return(tieout._ledger_spec(rows[0].key, rows[0].total, rows, relations)) }}
{% endmacro %}
