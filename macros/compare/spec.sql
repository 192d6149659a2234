{# A spec is compare's options, checked and resolved against the columns of both inputs. #}

{% macro _spec(options, left, right) %}
    {% do tieout._check_options('compare', options, ['key', 'fields', 'ignore', 'totals', 'by', 'checks', 'duplicates',
        'max_shrink', 'max_rejected', 'max_unchanged', 'override', 'shards', 'window'],
        ['allow_empty', 'shared_columns']) %}
    {% do tieout._batch_limits(options) %}
    {% if not left.columns or not right.columns %}
        {{ return(none) }}
    {% endif %}
    {% set spec = {
        'options': options,
        'left': left,
        'right': right,
        'columns': tieout._columns_of_both(left, right),
        'checks': tieout._conditions('checks', options.get('checks'), "{'complete': 'b.chunks = a.pages'}"),
        'duplicates': options.get('duplicates', 'set_aside'),
        'allow_empty': options.get('allow_empty', false),
        'unshared': [],
    } %}
    {% do tieout._expect(spec.duplicates in ('set_aside', 'pair'), 'duplicates', spec.duplicates,
        "'set_aside' or 'pair'") %}
    {% for role in ('key', 'ignore', 'totals', 'by') %}
        {% do spec.update({role: tieout._columns_named(spec, role, tieout._names(role, options.get(role)))}) %}
    {% endfor %}
    {% for column in spec.ignore %}
        {% do column.update({'ignored': true}) %}
    {% endfor %}
    {% do tieout._resolve_types(spec) %}
    {% set key_names = spec.key | map(attribute='name') | list %}
    {% do spec.update({'fields': spec.columns | rejectattr('own') | rejectattr('ignored')
        | rejectattr('name', 'in', key_names) | list}) %}
    {% do tieout._resolve_fields(spec, options.get('fields') or {}) %}
    {% do tieout._check_roles(spec) %}
    {% do tieout._check_checks(spec) %}
    {{ return(spec) }}
{% endmacro %}


{# The spec of a built compare model, for the macros and tests below it; none if it is not built. #}
{% macro _spec_of(compared, node=none) %}
    {% set spec = tieout._once('specs', tieout._parent_of_kind(compared, 'compare', node).unique_id, tieout._built_spec,
        compared, node) %}
    {{ return(spec and dict(spec)) }}
{% endmacro %}


{% macro _built_spec(compared, node) %}
    {% set records = tieout._recorded(compared, node, 'compare', '_inputs') %}
    {% if records is none %}
        {{ return(none) }}
    {% elif not records %}
        {% do tieout._fail(compared.identifier ~ ' has lost the row that describes its inputs. Build it again.') %}
    {% endif %}
    {# The table was built with these options, whatever the model says now. #}
    {% set built, meta = records[0], tieout._meta_of(node or tieout._node_of(compared)) %}
    {% set spec = tieout._spec(built.options, tieout._recorded_input(built.left),
        tieout._recorded_input(built.right)) %}
    {% for name, options in (meta.options.get('fields') or {}).items()
        if options is mapping and options.get('sensitive') %}
        {% if not tieout._columns_named(spec, 'fields', [name])[0].get('sensitive', true) %}
            {% do tieout._fail(compared.identifier ~ " was built before '" ~ name
                ~ "' became sensitive. Build it again.") %}
        {% endif %}
    {% endfor %}
    {{ return(dict(spec, batch=built.get('batch', {'slice': {}}),
        currency_warnings=built.get('currency_warnings', []))) }}
{% endmacro %}


{# One entry for each name, with its `left` and `right` column where that side has one. #}
{% macro _columns_of_both(left, right) %}
    {% set columns = {} %}
    {% for side, input in [('left', left), ('right', right)] %}
        {% for column in input.columns %}
            {% set name = column.name | lower %}
            {% set is_own = name in input.own %}
            {% if (name in columns and columns[name].own != is_own)
                or (not is_own and name not in ('_file', '_row') and tieout._is_reserved(name)) %}
                {% do tieout._fail((left if is_own else input).name ~ " has a column '" ~ column.name
                    ~ "', a name that tieout uses itself. Rename it.") %}
            {% elif name in columns and columns[name][side] %}
                {% do tieout._fail(input.name ~ " has two columns named '" ~ column.name
                    ~ "' but for letter case. Rename one.") %}
            {% elif name not in ('_outcome', '_reason', '_detail') %}
                {% do columns.setdefault(name, {
                    'name': column.name, 'left': none, 'right': none, 'own': is_own, 'ignored': false,
                    'trim': false, 'ignore_case': false, 'sensitive': false, 'tolerance': none,
                        'relative_tolerance': none,
                }).update({side: dict(column, aligned_type=column.type, position=loop.index,
                    in_utc=name in input.in_utc)}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(columns.values() | sort(attribute='own')) }}
{% endmacro %}


{# The columns of one side's row, in that side's order, with _file and _row last. #}
{% macro _row_columns(spec, side) %}
    {{ return(spec.columns | selectattr(side) | sort(attribute='own,' ~ side ~ '.position')) }}
{% endmacro %}


{% macro _columns_named(spec, place, names) %}
    {% set known = spec.columns | rejectattr('own') | list %}
    {% set found = [] %}
    {% for name in names | unique %}
        {% set column = tieout._find_column(known, name) %}
        {% if column is none and place in ('ignore', 'fields')
            and name | lower in spec.left.get('gone', []) + spec.right.get('gone', []) %}
            {# It has left both exports, and its options apply to nothing. #}
            {% set column = {'name': name, 'type': tieout._type('text'), 'is_gone': true} %}
        {% elif column is none %}
            {% do tieout._fail(place ~ " names '" ~ name ~ "', which is a column of neither " ~ spec.left.name ~ ' nor '
                ~ spec.right.name ~ '.' ~ tieout._hint(name, known | map(attribute='name') | list)) %}
        {% elif place in ('key', 'totals', 'by') and not (column.left and column.right) %}
            {% do tieout._fail(place ~ " names '" ~ name ~ "', which " ~ spec['right' if column.left else 'left'].name
                ~ ' lacks. Give the column one name on both sides.') %}
        {% endif %}
        {% do found.append(column) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
