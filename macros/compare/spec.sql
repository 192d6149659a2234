{# A spec is compare's options, checked and resolved against the columns of both inputs; none if one is not built. #}

{% macro _spec(options, left, right) %}
    {% set given = tieout._options('compare', options) %}
    {% do tieout._batch_limits(options) %}
    {% do return(none) if not left.columns or not right.columns %}
    {% set named = tieout._columns_of_both(left, right) %}
    {% set spec = dict(given, options=options, left=left, right=right, named=named,
        columns=named.values() | sort(attribute='own')) %}
    {% for role in ('key', 'ignore', 'totals', 'by') %}
        {% do spec.update({role: tieout._map(tieout._column_named, given[role] | unique, spec, role)}) %}
    {% endfor %}
    {% for column in spec.ignore %}
        {% do column.update(ignored=true) %}
    {% endfor %}
    {% do tieout._resolve_types(spec) %}
    {% set fields = spec.columns | rejectattr('own') | rejectattr('ignored') | reject('in', spec.key) | list %}
    {% do tieout._resolve_fields(spec, given.fields) %}
    {# Without a key no field can differ, as only equal rows meet. #}
    {% do spec.update(fields=fields, paired_fields=fields if spec.key else [],
        has_secrets=spec.columns | selectattr('sensitive') | list != []) %}
    {% do tieout._check_roles(spec) %}
    {% do tieout._check_checks(spec) %}
    {{ return(spec) }}
{% endmacro %}


{# The spec of a comparison that is about to run, with its batch. #}
{% macro _new_spec(options, left, right) %}
    {% set spec = tieout._spec(options, tieout._input('left', left), tieout._input('right', right)) %}
    {% do return(none) if not spec %}
    {% do tieout._prepare_session() %}
    {% do tieout._check_secret_currencies(spec) %}
    {{ return(dict(spec, currency_warnings=tieout._lost_currencies(spec), batch=tieout._new_batch(spec))) }}
{% endmacro %}


{# The spec of a built compare model, for the macros and tests below it. #}
{% macro _spec_of(compared, node=none) %}
    {% set node = tieout._parent_of_kind(compared, 'compare', node) %}
    {% set spec = tieout._once('specs', node.unique_id, tieout._built_spec, compared, node) %}
    {{ return(spec and dict(spec)) }}
{% endmacro %}


{# The same from the model's node, with that and its relation. #}
{% macro _spec_of_check(check) %}
    {% set compared = tieout._relation_of(check) %}
    {% set spec = tieout._spec_of(compared, check) %}
    {{ return(spec and dict(spec, compared=compared, compared_node=check)) }}
{% endmacro %}


{# The table was built with the options that it records, whatever the model says now. #}
{% macro _built_spec(compared, node) %}
    {% set built = tieout._recorded_call(compared, node, 'compare') %}
    {% do return(none) if not built %}
    {% set spec = tieout._spec(built.options, tieout._recorded_input(built.left),
        tieout._recorded_input(built.right)) %}
    {% for name, options in (tieout._meta_of(node).options.get('fields') or {}).items()
        if options.sensitive and not tieout._column_named(name, spec, 'fields').get('sensitive', true) %}
        {% do tieout._fail(compared.identifier ~ " was built before '" ~ name
            ~ "' became sensitive. Build it again.") %}
    {% endfor %}
    {{ return(dict(spec, batch=built.batch)) }}
{% endmacro %}
