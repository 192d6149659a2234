{# The options of each public macro, test and nested dictionary. An option's rule is one of:
     none            any value, as its use checks it against the columns
     'name'          a form in _option_forms; or another line of this table, for a dictionary of those options
     ['a', 'b']      the choices
     {'form': ...}   any of those, with `default`, `needed`, its own words for what is `wanted`, and for a whole number
                     its `least` and `most` #}
{% macro _option_table() %}
    {{ return({
        'sides': {'left': none, 'right': none},
        'self_test': {'one_by_one': 'switch'},

        'normalize': {},

        'stage_ledger': {},

        'compare': {},

        'breaks': {},

        'match': {},

        'entries': {},
    }) }}
{% endmacro %}
