{% macro _fail(message) %}
    {% do exceptions.raise_compiler_error(model.name ~ ': ' ~ message) %}
{% endmacro %}


{# " Did you mean 'x'?" for the choice that shares most letter pairs with the word, else all choices. #}
{% macro _hint(word, choices) %}
    {% set typed = ' ' ~ (word | string | lower) ~ ' ' %}
    {% set best = namespace(choice=none, score=0.45) %}
    {% for choice in choices %}
        {% set known = ' ' ~ (choice | lower) ~ ' ' %}
        {% set shared = [] %}
        {% for start in range(typed | length - 1) if typed[start:start + 2] in known %}
            {% do shared.append(start) %}
        {% endfor %}
        {% set score = 2 * (shared | length) / (typed | length + known | length - 2) %}
        {% if score > best.score %}
            {% set best.choice = choice %}
            {% set best.score = score %}
        {% endif %}
    {% endfor %}
    {% if best.choice is not none %}
        {{ return(" Did you mean '" ~ best.choice ~ "'?") }}
    {% endif %}
    {{ return(' Choose from: ' ~ choices | join(', ') ~ '.') }}
{% endmacro %}


{% macro _expect(holds, place, value, wanted) %}
    {% if not holds %}
        {% set shown = 'missing' if value is undefined or value is none else "'" ~ value ~ "'"
            if value is string else value %}
        {% do tieout._fail(place ~ ' is ' ~ shown ~ '. It must be ' ~ wanted ~ '.') %}
    {% endif %}
{% endmacro %}


{# For what dbt would not show: of a test, it reports only how many rows came back. #}
{% macro _say(message) %}
    {% do log(message, info=true) if flags.WHICH in ('run', 'build', 'test', 'retry') %}
{% endmacro %}
