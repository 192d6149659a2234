{# The `given` options, checked against a line of _option_table, so that a misspelt one is never ignored. The result has
   every option of the line: one that is left out has its default, or else none, no names or no conditions.
   `place` goes before an option's name in a message. #}
{% macro _options(line, given, place=none) %}
    {% set rules, options = tieout._option_table()[line], {} %}
    {% do tieout._expect(given is mapping, place or line, given, 'a dictionary of options') %}
    {% for name in given if name not in rules %}
        {% do tieout._fail((place or line) ~ " has no option '" ~ name ~ "'." ~ tieout._hint(name, rules | list)) %}
    {% endfor %}
    {% for name, rule in rules.items() %}
        {% set rule, value = rule if rule is mapping else {'form': rule}, given.get(name) %}
        {% do options.update({name: tieout._option(place ~ '.' ~ name if place else name, value, rule)
            if value is not none or rule.get('needed')
            else rule.get('default', [] if rule.form == 'names' else {} if rule.form == 'conditions' else none)}) %}
    {% endfor %}
    {{ return(options) }}
{% endmacro %}


{% macro _option(place, value, rule) %}
    {% set form = rule.form %}
    {% if form is string and form in tieout._option_table() %}
        {{ return(tieout._options(form, value, place)) }}
    {% endif %}
    {% set is_list = value is sequence and value is not string and value is not mapping %}
    {% set holds, wanted = (value is not none, 'given') if form is none
        else (value in form, "'" ~ form[:-1] | join("', '") ~ "' or '" ~ form[-1] ~ "'") if form is not string
        else tieout._option_forms(value, is_list, rule.get('least', 0), rule.get('most'))[form] %}
    {% do tieout._expect(holds, place, value, rule.get('wanted', wanted)) %}
    {% for name, sql in (value.items() if form == 'conditions' else []) %}
        {% do tieout._expect(sql is string and sql | trim, place ~ '.' ~ name, sql, 'a SQL condition') %}
    {% endfor %}
    {% do tieout._check_relation(place, value) if form == 'relation' %}
    {{ return(value if form != 'names' else [value] if value is string else value | list) }}
{% endmacro %}


{# By form, whether the value has it, and what is wanted if not. #}
{% macro _option_forms(value, is_list, least, most) %}
    {{ return({
        'switch': (value is boolean, 'true or false'),
        'name': (value is string, 'the name of one column'),
        'names': (value is string or (is_list and not value | reject('string') | list), 'a name or a list of names'),
        'whole': (value is integer and least <= value and (most is none or value <= most),
            'a whole number from ' ~ least ~ (' up' if most is none else ' to ' ~ most)),
        'list': (is_list, 'a list'),
        'dictionary': (value is mapping, 'a dictionary'),
        'conditions': (value is mapping, 'named SQL conditions'),
        'relation': (value is not none, "a ref() or a source(), such as ref('orders__a')"),
    }) }}
{% endmacro %}
