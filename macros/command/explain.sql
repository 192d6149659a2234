{# The `spec` of a check, and the columns of its `key`; none if it was built on no records. #}
{% macro _command_question(check) %}
    {% set kind = check.config.meta.tieout.kind %}
    {% if 'explain' not in tieout._check_kinds()[kind] %}
        {% do tieout._fail(check.name ~ ' is a ' ~ kind
            ~ ', whose rows are in its statement_lines model.') %}
    {% endif %}
    {% set spec = tieout._check_kinds()[kind].spec(tieout._relation_of(check), check) %}
    {{ return(spec and {'spec': spec, 'key': tieout._plain_key(spec) if 'key_types' in spec else spec.key}) }}
{% endmacro %}


{# The queries that explain one key, which is a text for each column. `drift` are those for the figures that are no
   longer the build's. `unfit` are the columns whose type cannot hold their text. #}
{% macro _command_explain(check, question, key) %}
    {% set unfit = [] %}
    {% for column, text in zip(question.key, key)
        if text and tieout._value_of('select ' ~ tieout._typed_key(text, column.type) ~ ' is null') %}
        {% do unfit.append(column) %}
    {% endfor %}
    {% set explain = tieout._check_kinds()[check.config.meta.tieout.kind].explain %}
    {{ return(dict(explain(question.spec, tieout._relation_of(check), key), unfit=unfit)) }}
{% endmacro %}


{# Queries on one stage of a ledger: its `rows` with one of `new_keys`, and its `events`: what it did to the rows that
   had one of `keys` before it, or have one of `new_keys` after a change. #}
{% macro _command_stage(spec, stage, keys, new_keys) %}
    {% set rows %}
        select {{ tieout._place(tieout._columns_of(stage.relation)) }}
        from {{ stage.relation }}
        where {{ tieout._holds_key(spec, stage, new_keys) }}
        order by all
    {% endset %}
    {{ return({'rows': rows, 'events': stage.position and tieout._explained_events(spec, stage, keys, new_keys)}) }}
{% endmacro %}
