{% macro _new_ledger_spec(stages, key, total, unknown) %}
    {% do tieout._options('stage_ledger', unknown) %}
    {% do tieout._expect(stages is sequence and stages | length > 1 and not stages | reject('mapping') | list,
        'stages', stages, "a list of two or more, each such as {'model': ref('orders')}") %}
    {% set records = [] %}
    {% for stage in stages %}
        {% do records.append(dict(tieout._record_of('the model of stage ' ~ loop.index0, stage.get('model')),
            options=dict(stage.items() | rejectattr(0, '==', 'model')), key=key, total=total)) %}
    {% endfor %}
    {{ return(tieout._ledger_spec(records, stages | map(attribute='model'))) }}
{% endmacro %}


{# The spec of a built ledger, for the audit trail and the test; none if it is not built. #}
{% macro _ledger_spec_of(ledger, node) %}
    {% set records = tieout._recorded(ledger, node, 'stage_ledger', '_stage',
        'order by ' ~ tieout._identifier('position')) %}
    {% do tieout._fail(ledger.identifier ~ ' has lost its rows. Build it again.') if records == [] %}
    {{ return(records and tieout._ledger_spec(records, tieout._map(tieout._recorded_relation, records, ledger))) }}
{% endmacro %}


{# A ledger's spec: its stages, each resolved against its own columns and those of the stage before.
   `records` are the stages as the ledger table keeps them. None if a stage is not built. #}
{% macro _ledger_spec(records, relations) %}
    {% set spec = dict(tieout._options('stage_ledger', {'key': records[0].key, 'total': records[0].total}),
        stages=[], key_types=[]) %}
    {% for name in spec.key + [spec.total]
        if name | lower in ['position', 'stage', 'action', 'reason', 'field', 'old_value', 'new_value', 'content'] %}
        {% do tieout._fail("key or total names '" ~ name
            ~ "', a name reserved for a column of the audit trail. Rename it.") %}
    {% endfor %}
    {% for record, relation in zip(records, relations) %}
        {% set columns = tieout._built_columns(relation) %}
        {% do return(none) if not columns %}
        {% do spec.stages.append(tieout._stage(spec, loop.index0, record, relation, columns)) %}
    {% endfor %}
    {% for columns in zip(*spec.stages | map(attribute='key')) %}
        {% do spec.key_types.append(tieout._type_for_all(columns | map(attribute='type')) or tieout._type('text')) %}
    {% endfor %}
    {% set total_type = tieout._total_type("total names '" ~ spec.total ~ "', ",
        spec.stages | map(attribute='total.type') | list if spec.total else [tieout._type('integer')]) %}
    {% for stage in spec.stages %}
        {% do stage.update({'amount': tieout._cast(tieout._amount_of(stage), total_type)}) %}
    {% endfor %}
    {{ return(dict(spec, total_type=total_type)) }}
{% endmacro %}


{% macro _stage(spec, position, record, relation, all_columns) %}
    {% set place, key = 'the stage ' ~ record.name, [] %}
    {% set rules = tieout._options('stage', record.options, place) %}
    {% do tieout._expect(rules.fan_out | length <= 1, place ~ '.fan_out', rules.fan_out, 'one named rule') %}
    {% if record.options and not position %}
        {% do tieout._fail(place
            ~ ' is the first, and rules are evaluated on the stage before. Move them to the next stage.') %}
    {% elif 'unexplained' in rules.drop or 'unexplained' in rules.fan_out %}
        {% do tieout._fail(place ~ " has a rule named 'unexplained', the audit trail's word for no rule. Rename it.") %}
    {% endif %}
    {% set columns = all_columns | rejectattr('name', 'in', tieout._own_columns()) | list %}
    {% for name in spec.key %}
        {% do key.append(tieout._required_column('key', name, record.name, columns)) %}
    {% endfor %}
    {% set stage = dict(
        rules, position=position, name=record.name, cte='stage_' ~ position, record=record, relation=relation,
        columns=columns, all_columns=all_columns, key=key,
        provenance=['_file', '_row'] | select('in', tieout._names_of(all_columns)) | list,
        total=spec.total and tieout._required_column('total', spec.total, record.name, columns)
    ) %}
    {{ return(dict(stage, currency=tieout._stage_currency(stage, record.currencies or []),
        shared=tieout._shared_columns(place, spec.stages[-1], stage) if position else [])) }}
{% endmacro %}


{# The columns by which a row is followed from one stage to the next, each with the reason `why` it may change. #}
{% macro _shared_columns(place, before, stage) %}
    {% set shared = [] %}
    {% for column in stage.columns %}
        {% set earlier = tieout._find_column(before.columns, column.name) %}
        {% do shared.append({
            'name': column.name, 'alias': '_value_' ~ (shared | length + 1), 'before': earlier, 'after': column,
            'type': tieout._common_type(earlier.type, column.type) or tieout._type('text'),
            'is_key': column in stage.key, 'is_total': column == stage.total, 'why': none,
        }) if earlier %}
    {% endfor %}
    {% do tieout._fail(place ~ ' has no column in common with ' ~ before.name
        ~ ', so its rows cannot be followed. Keep a key in both.') if not shared %}
    {% for name, why in stage.changes.items() %}
        {% do tieout._expect(why is string and why | trim and why != 'unexplained', place ~ '.changes.' ~ name, why,
            'the reason for the change') %}
        {% set column = tieout._required_column(place ~ '.changes', name, 'this stage or the one before', shared) %}
        {% do column.update({'why': why}) %}
    {% endfor %}
    {{ return(shared) }}
{% endmacro %}


{% macro _amount_of(stage) %}
    {{ return(tieout._addable(tieout._identifier(stage.total.name), stage.total.type) if stage.total else 'null') }}
{% endmacro %}
