{# dbt's graph knows a model's inputs, but not which was which argument. So a table keeps a record of
   them, for the models and tests below it. #}

{# The records in a column of a model that the macro `kind` made; none if it is not built. #}
{% macro _recorded(relation, node, kind, column, clause='') %}
    {% do tieout._parent_of_kind(relation, kind, node) %}
    {% if not tieout._is_built(relation) %}
        {{ return(none) }}
    {% endif %}
    {% set records = [] %}
    {% for row in run_query('select ' ~ column ~ ' from ' ~ relation.render() ~ ' where ' ~ column ~ ' is not null '
        ~ clause).rows %}
        {% do records.append(fromjson(row[0])) %}
    {% endfor %}
    {{ return(records) }}
{% endmacro %}


{# The record of its call that a compare or match model keeps; none if it is not built. #}
{% macro _recorded_call(relation, node, kind) %}
    {% set records = tieout._recorded(relation, node, kind, '_inputs') %}
    {% if records == [] %}
        {% do tieout._fail(relation.identifier ~ ' has lost the row that describes its inputs. Build it again.') %}
    {% endif %}
    {{ return(records and records[0]) }}
{% endmacro %}


{% macro _recorded_relation(record, holder) %}
    {% set node = graph.nodes.get(record.id) or graph.sources.get(record.id)
        or tieout._scratch().get('nodes', {}).get(record.id) %}
    {% if not node %}
        {% do tieout._fail(holder.identifier ~ ' was built from ' ~ record.name ~ ', which is gone. Build it again.') %}
    {% endif %}
    {{ return(tieout._inline_relation(record.sql) if 'sql' in record else tieout._relation_of(node)) }}
{% endmacro %}


{% macro _md5_of(value) %}
    {{ return(local_md5(tojson(tieout._plain(value), sort_keys=true))) }}
{% endmacro %}


{# YAML reads 2026-03-31 as a date, which JSON cannot hold. #}
{% macro _plain(value) %}
    {% if value is mapping %}
        {% set plain = {} %}
        {% for name, item in value.items() %}
            {% do plain.update({name | string: item if item is string or item is none else tieout._plain(item)}) %}
        {% endfor %}
        {{ return(plain) }}
    {% elif value is iterable and value is not string %}
        {{ return(tieout._plain(dict(zip(range(value | length), value))).values() | list) }}
    {% endif %}
    {{ return(value if value is none or value is number else value | string) }}
{% endmacro %}


{# Marks a line of SQL that names tonight's files or batch, which the hash of the code leaves out. #}
{% macro _of_this_batch() %}{{ return('/* of this batch */') }}{% endmacro %}


{% macro _inline_relation(sql) %}
    {{ return(api.Relation.create(external='(' ~ sql ~ '\n)')) }}
{% endmacro %}
