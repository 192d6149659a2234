{% macro schema_diffs(compared=none) %}
    {%- call(spec) tieout._result('schema_diffs', compared) -%}
{{ tieout._schema_rows(spec) }}
    {%- endcall -%}
{% endmacro %}


{% macro _schema_rows(spec) %}
    {{ return(tieout._literal_rows(tieout._map(tieout._schema_finding, spec.unshared),
        {'column_name': 'name', 'finding': 'reason', 'left_type': 'left', 'right_type': 'right'})) }}
{% endmacro %}


{# An unshared column's `name`, the `reason`, and its `left` and `right` type where it has one. #}
{% macro _schema_finding(column) %}
    {% set finding = {'name': column.name,
        'reason': 'right_only' if not column.left else 'left_only' if not column.right else 'types'} %}
    {% for side in ('left', 'right') if column[side] %}
        {% do finding.update({side: tieout._type_sql(column[side].type) | upper | replace(', ', ',')}) %}
    {% endfor %}
    {{ return(finding) }}
{% endmacro %}


{# All of them, as the run log and the commands give them; empty if there are none. #}
{% macro _schema_record(spec) %}
    {% set record = {'left_only': [], 'right_only': [], 'types': {}} %}
    {% for each in tieout._map(tieout._schema_finding, spec.unshared) %}
        {% do record.types.update({each.name: [each.left, each.right]}) if each.reason == 'types'
            else record[each.reason].append(each.name) %}
    {% endfor %}
    {{ return(record if spec.unshared else {}) }}
{% endmacro %}
