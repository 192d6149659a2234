{# A bank may report an account's day several times. These are the ids of the reports that no longer count: those less
   final than another, those sent before a correction or a deletion, and deletions and tests themselves. #}
{% macro _superseded_editions(statements) %}
    {% set by_subject, ids = {}, [] %}
    {% for statement in statements if statement.get('edition') %}
        {% do by_subject.setdefault(tojson(statement.edition.subject),
            {}).update({statement.edition.id: statement.edition}) %}
    {% endfor %}
    {% for editions in by_subject.values() %}
        {% set replaced_at = editions.values() | selectattr('action', 'in', ['correction', 'deletion'])
            | map(attribute='sent') | list | sort | last | default('') %}
        {% set standing = editions.values() | rejectattr('action', 'in', ['deletion', 'test'])
            | selectattr('sent', '>=', replaced_at) | list %}
        {% set best = standing | map(attribute='rank') | select | list | sort | last | default(none) %}
        {% do ids.extend(editions | reject('in',
            standing | selectattr('rank', 'in', [none, best]) | map(attribute='id') | list)) %}
    {% endfor %}
    {{ return(ids | sort) }}
{% endmacro %}
