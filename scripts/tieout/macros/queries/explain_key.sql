{# Finding the rows with a key. Only the command uses this folder. Its queries give their rows in any order. #}

{# The condition that `values`, each in its column's type, are one of the `keys`. A key has each column's text as
   _as_text writes it, or false for what the column cannot hold. Empty text finds NULL too. #}
{% macro _is_key(columns, values, keys) %}
    {% set alternatives = [] %}
    {% for key in keys if false not in key %}
        {% set parts = [] %}
        {% for column in columns %}
            {% set value, text = values[loop.index0], key[loop.index0] or '' %}
            {% set ways = ['(' ~ value ~ ') is null'] if not text else [] %}
            {% do ways.append(tieout._has_text(column, value, text)) if text or column.type.name == 'text' %}
            {% do parts.append('(' ~ ways | join(' or ') ~ ')') %}
        {% endfor %}
        {% do alternatives.append(parts | join(' and ')) %}
    {% endfor %}
    {{ return('(' ~ (alternatives | join(' or ') or 'false') ~ ')') }}
{% endmacro %}


{% macro _has_text(column, value, text) %}
    {% set type, literal = column.type, tieout._typed_literal(text, 'text') %}
    {% if type.family == 'blob' %}
        {{ return(tieout._hex(value) ~ ' = ' ~ literal) }}
    {% endif %}
    {% set typed = tieout._instant(tieout._typed_literal(text[:-3], 'timestamp'))
        if type.name == 'timestamptz' and text.endswith('+00')
        else tieout._cast(literal, type) if type.family != 'other' else tieout._try_cast(literal, type) %}
    {% set shared = dict(column, shared={'type': type, 'aligned_type': type}) %}
    {{ return(tieout._comparable(shared, 'shared', value) ~ ' = ' ~ tieout._comparable(shared, 'shared', typed)) }}
{% endmacro %}


{# The key of a ledger or of dispositions, in the shape of a comparison's. #}
{% macro _plain_key(spec) %}
    {% set columns = [] %}
    {% for name in spec.key %}
        {% do columns.append({'name': name, 'type': spec.key_types[loop.index0], 'trim': false,
            'ignore_case': false}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The same condition on a stage, or on an input of dispositions. #}
{% macro _holds_key(spec, holder, keys) %}
    {% set values = [] %}
    {% for column in holder.key %}
        {% do values.append(tieout._in_type(column, spec.key_types[loop.index0])) %}
    {% endfor %}
    {{ return(tieout._is_key(tieout._plain_key(spec), values, keys)) }}
{% endmacro %}


{# A row's place in its export, from whichever of `_file` and `_row` are among the columns. #}
{% macro _place(columns, prefix='') %}
    {% set items = [] %}
    {% for name in ('file', 'row') %}
        {% set column, type = tieout._find_column(columns, '_' ~ name), 'text' if name == 'file' else 'bigint' %}
        {% set value = tieout._identifier(prefix ~ '_' ~ name) if column else 'null' %}
        {# A user's own _row may be text. #}
        {% do items.append(tieout._aliased(tieout._when(tieout._matches(value, '\\d{1,18}'), tieout._cast(value, type))
            if column and column.type.family == 'text' != type else tieout._cast(value, type), name)) %}
    {% endfor %}
    {{ return(items | join(', ')) }}
{% endmacro %}


{# One figure as the build had it and as it is now, if they disagree. Each is what follows a `select`. #}
{% macro _drift(figure, built, now) %}
    {{ return('select * from (select ' ~ tieout._literal(figure) ~ ' as figure, (select ' ~ built
        ~ ') as built, (select ' ~ now ~ ') as found) as figures where built is distinct from found') }}
{% endmacro %}
