{# The strongest evidence comes first. A rule that picks by name comes after the deposits, whose receipts it might
   take. A window under a week keeps weekly amounts apart. Only the books' rows cancel: what leaves the bank and comes
   back must be booked. #}
{% macro bank_rules() %}
    {{ return([
        {'name': 'reference', 'find': true, 'within': ['-5 days', '190 days']},
        {'name': 'name', 'similar': true, 'within': ['-1 day', '5 days']},
        {'name': 'reversed by reference', 'offset': 'left', 'find': true, 'within': '190 days'},
        {'name': 'repeated reference', 'find': true, 'pick': 'oldest', 'within': ['0 days', '190 days']},
        {'name': 'several references', 'find': 'several', 'group': 'left', 'within': ['-5 days', '190 days']},
        {'name': 'parts of one reference', 'find': true, 'group': 'both', 'within': ['-5 days', '190 days']},
        {'name': 'one payment for several', 'similar': true, 'group': 'left', 'per': ['date'], 'all_but': 2,
            'within': ['-3 days', '10 days']},
        {'name': 'deposit of one kind', 'unnamed': 'right', 'group': 'left', 'per': ['date', 'manner'], 'all_but': 2,
            'within': ['0 days', '7 days']},
        {'name': 'deposit', 'unnamed': 'right', 'group': 'left', 'per': ['date'], 'all_but': 2,
            'within': ['0 days', '7 days']},
        {'name': 'deposit after a weekend', 'unnamed': 'right', 'group': 'left', 'per': ['business date', 'manner'],
            'within': ['0 days', '7 days']},
        {'name': 'recurring', 'similar': true, 'pick': 'oldest', 'within': ['-1 day', '5 days']},
        {'name': 'booked in a later month', 'similar': true, 'carried': 'right', 'pick': 'oldest',
            'within': ['-100 days', '0 days']},
        {'name': 'name, further apart', 'similar': true, 'within': ['-5 days', '35 days']},
        {'name': 'short name', 'similar': 'loosely', 'within': ['-3 days', '10 days']},
        {'name': 'booked a month late', 'similar': 'loosely', 'carried': 'right', 'pick': 'oldest',
            'within': ['-100 days', '0 days']},
        {'name': 'no name at the bank', 'unnamed': 'right', 'within': ['0 days', '7 days']},
        {'name': 'no name in the books', 'unnamed': 'left', 'within': ['-2 days', '7 days']},
        {'name': 'reversed by name', 'offset': 'left', 'similar': true, 'within': '35 days'},
        {'name': 'one payment for several days', 'similar': true, 'combine': 'left', 'up_to': 4,
            'within': ['0 days', '45 days']},
    ]) }}
{% endmacro %}
