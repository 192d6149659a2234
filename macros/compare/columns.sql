{# Which columns can be compared, and in what type. #}

{# Gives each column the `type` that holds both sides exactly. With shared_columns, one that has none is left out of
   the rows' comparison and listed in `unshared`, unless the key, totals or groups need it. #}
{% macro _resolve_types(spec) %}
    {% set problems = [] %}
    {% for column in spec.columns %}
        {% set sides = [column.left, column.right] | select | list %}
        {% for one, other in ([sides, sides[::-1]] if sides[1:] else []) %}
            {% if one.in_utc and one.type.name == 'timestamp' and other.type.family == 'timestamptz' %}
                {% do one.update({'aligned_type': tieout._type('timestamptz')}) %}
            {% endif %}
        {% endfor %}
        {% set common = tieout._meeting_type(sides[0].aligned_type, sides[-1].aligned_type) %}
        {% do column.update({'type': common or tieout._type('text')}) %}
        {% set problem = (not (column.own or column.ignored) or column in spec.by)
            and tieout._why_incomparable(spec, column, common) %}
        {% if problem and spec.options.get('shared_columns') and column not in spec.key + spec.totals + spec.by %}
            {% do column.update({'ignored': true}) %}
            {% do spec.unshared.append(column) %}
        {% elif problem %}
            {% do problems.append(problem) %}
        {% endif %}
    {% endfor %}
    {% if problems %}
        {% do tieout._fail(problems | join('\n')) %}
    {% endif %}
{% endmacro %}


{% macro _why_incomparable(spec, column, common) %}
    {% if not (column.left and column.right) %}
        {{ return("column '" ~ column.name ~ "' is in " ~ spec['left' if column.left else 'right'].name
            ~ ' only, so it cannot be compared. Add it to the other side, or to ignore, or set shared_columns.') }}
    {% elif common is none %}
        {{ return(tieout._no_common_type(spec, column)) }}
    {% endif %}
    {% set lack = tieout._lacks('compare', common) %}
    {{ return(lack and "column '" ~ column.name ~ "' cannot be compared: " ~ lack
        ~ '. Cast it on both sides, or add it to ignore.') }}
{% endmacro %}


{% macro _no_common_type(spec, column) %}
    {% set types = [column.left.type, column.right.type] %}
    {% set names = types | map(attribute='name') | map('replace', 'text', 'text (varchar)') | list %}
    {% set cure = "Say which zone the local times are in, with normalize's timezone."
        if types | map(attribute='family') | sort == ['timestamp', 'timestamptz']
        else "Give both sides one type, with a cast or with normalize's type." %}
    {{ return("column '" ~ column.name ~ "' is " ~ names[0] ~ ' in ' ~ spec.left.name ~ ' and ' ~ names[1] ~ ' in '
        ~ spec.right.name ~ ', which have no exact common form. ' ~ cure) }}
{% endmacro %}


{# One for each unshared column: its `name`, the `finding`, and its `left` and `right` type where it has one. #}
{% macro _schema_findings(spec) %}
    {% set findings = [] %}
    {% for column in spec.unshared %}
        {% set finding = {'name': column.name,
            'finding': 'right_only' if not column.left else 'left_only' if not column.right else 'types'} %}
        {% for side in ('left', 'right') %}
            {% do finding.update({side: column[side] and tieout._type_sql(column[side].type) | upper
                | replace(', ', ',')}) %}
        {% endfor %}
        {% do findings.append(finding) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}


{# The same as the run log and the commands give it; empty if there are none. #}
{% macro _schema_record(spec) %}
    {% set record = {'left_only': [], 'right_only': [], 'types': {}} %}
    {% for each in tieout._schema_findings(spec) %}
        {% do record.types.update({each.name: [each.left, each.right]}) if each.finding == 'types'
            else record[each.finding].append(each.name) %}
    {% endfor %}
    {{ return(record if spec.unshared else {}) }}
{% endmacro %}
