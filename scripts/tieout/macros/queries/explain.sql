{# For a check's kind, the macros that give its spec and the queries that explain one key; none if it has no keys. #}
{% macro _explainers(check) %}
    {{ return({
        'compare': (tieout._spec_of, tieout._explained_comparison),
        'stage_ledger': (tieout._ledger_spec_of, tieout._explained_ledger),
        'dispositions': (tieout._dispositions_spec_of, tieout._explained_dispositions),
        'match': (tieout._match_question, tieout._explained_match),
    }.get(check.config.meta.tieout.kind)) }}
{% endmacro %}


{# The `spec` of a check, and the columns of its `key`; none if it was built on no records. #}
{% macro _spec_and_key(check) %}
    {% set kind = check.config.meta.tieout.kind %}
    {% if not tieout._explainers(check) %}
        {% do tieout._fail(check.name ~ ' is a ' ~ kind
            ~ ', whose rows are in its statement_lines model.') %}
    {% endif %}
    {% set spec = tieout._explainers(check)[0](tieout._relation_of(check), check) %}
    {{ return(spec and {'spec': spec, 'key': tieout._plain_key(spec) if 'key_types' in spec else spec.key}) }}
{% endmacro %}


{# What a person typed, as _as_text would write it; false where it is no value of the type. A plain cast would round
   1.5 to the key 2. This one always runs on DuckDB, so that every engine takes the same spellings. #}
{% macro _typed_key_text(text, type) %}
    {% set literal = tieout._literal(text) %}
    {% if not text or type.name == 'text' or type.family == 'other' %}
        {{ return(text) }}
    {% elif type.family == 'blob' %}
        {{ return(modules.re.fullmatch('([0-9a-fA-F]{2})*', text) is not none and text | lower) }}
    {% elif type.family in ('integer', 'decimal') %}
        {% set digits = modules.re.fullmatch('\\s*[-+]?(?=\\.?[0-9])0*([0-9]*)(?:\\.([0-9]*?)0*)?\\s*', text) %}
        {% if not digits or type.scale is not none and (digits.group(2) or '') | length > type.scale %}
            {{ return(false) }}
        {% elif type.family == 'decimal' and (type.precision is none or type.precision > 38) %}
            {{ return((type.precision is none or digits.group(1) | length <= type.precision - type.scale)
                and text | trim) }}
        {% endif %}
    {% endif %}
    {% set value = tieout._try_cast(literal, type) %}
    {% set value = tieout._when(value ~ ' = ' ~ tieout._try_cast(literal, tieout._type('timestamp')), value)
        if type.family == 'date' else value %}
    {{ return(tieout._value_of('select ' ~ tieout._as_text(value, type)) or false) }}
{% endmacro %}


{# The queries that explain one key, of texts from _typed_key_text. `drift` are those for the figures that are no
   longer the build's. #}
{% macro _explained_key(check, question, key) %}
    {% set explain = tieout._explainers(check)[1] %}
    {{ return(explain(question.spec, tieout._relation_of(check), key)) }}
{% endmacro %}


{# Queries on one stage of a ledger: its `rows` with one of `new_keys`, and its `events`: what it did to the rows that
   had one of `keys` before it, or have one of `new_keys` after a change. #}
{% macro _explained_stage(spec, stage, keys, new_keys) %}
    {% set rows %}
        select {{ tieout._place(tieout._columns_of(stage.relation)) }}
        from {{ stage.relation }}
        where {{ tieout._holds_key(spec, stage, new_keys) }}
    {% endset %}
    {{ return({'rows': rows, 'events': stage.position and tieout._explained_events(spec, stage, keys, new_keys)}) }}
{% endmacro %}
