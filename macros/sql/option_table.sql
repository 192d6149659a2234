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

        'normalize': {
            'columns': none, 'all_columns': 'switch',
            'drop': {'form': 'conditions', 'wanted': "named SQL conditions, such as {'void': 'is_cancelled'}"},
        },
        'column': {
            'from': 'name', 'sql': none, 'type': {'form': none, 'default': 'text'}, 'like': none, 'strict': 'switch',
            'trim': 'switch', 'keep_empty': 'switch', 'null_if': {'form': none, 'default': []},
            'map': {'form': 'dictionary', 'default': {}, 'wanted': "a dictionary such as {'PAID': 'paid'}"},
            'format': 'names', 'timezone': none, 'repeated_hour': ['earlier', 'later'],
            'decimal_mark': ['.', ','], 'minor_units': none,
            'negative': {'form': ['DR', 'CR'], 'wanted': "'DR' or 'CR', whichever marks a negative amount"},
        },

        'stage_ledger': {'stages': none, 'key': 'names', 'total': 'name'},
        'stage': {
            'model': none, 'drop_repeats': 'switch',
            'drop': {'form': 'conditions', 'wanted': "named SQL conditions, such as {'void': 'is_cancelled'}"},
            'fan_out': {'form': 'conditions', 'wanted': "a named number of rows, such as {'by parcel': 'parcels'}"},
            'changes': {'form': 'dictionary', 'default': {},
                'wanted': "reasons by column, such as {'amount': 'converted to EUR'}"},
        },
        'dispositions': {'received': none, 'committed': none, 'quarantined': none, 'dropped': none,
            'key': 'names', 'batch': 'name', 'masked': 'name', 'reason': 'name', 'count': 'name'},

        'compare': {
            'key': 'names', 'ignore': 'names', 'totals': 'names', 'by': 'names',
            'fields': {'form': 'dictionary', 'default': {},
                'wanted': "options by column, such as {'amount': {'tolerance': 0.01}}"},
            'checks': {'form': 'conditions',
                'wanted': "named SQL conditions, such as {'complete': 'b.chunks = a.pages'}"},
            'duplicates': {'form': ['set_aside', 'pair'], 'default': 'set_aside'},
            'allow_empty': 'switch', 'shared_columns': 'switch',
            'max_shrink': none, 'max_rejected': none, 'max_unchanged': none,
            'override': {'form': 'dictionary', 'default': {},
                'wanted': "reasons by batch, such as {'2026-03-31': 'a purge'}"},
            'shards': {'form': 'whole', 'least': 1, 'most': 1000}, 'window': 'window',
        },
        'field': {'tolerance': none, 'relative_tolerance': none, 'trim': 'switch', 'ignore_case': 'switch',
            'sensitive': 'switch'},
        'window': {'column': none, 'days': {'form': 'whole', 'least': 1, 'most': 36500, 'needed': true}},
        'rollup': {'by': 'names', 'sums': 'names', 'count': 'name'},
        'all_tables': {'left': none, 'right': none, 'include': 'names', 'exclude': 'names',
            'allow_empty': {'form': 'switch', 'default': false}},
        'conservation': {'outputs': {'form': 'list', 'default': [], 'wanted': 'a list of ref()s'}},
        'count_parity': {'allow_empty': 'switch'},
        'no_differences': {'max_rows': none, 'max_percent': none},
        'not_refused': {},
        'no_confirmed_breaks': {'breaks': none, 'max_age_days': 'whole'},

        'breaks': {'accepted': none, 'migrations': none, 'changed_at': none, 'cutoff': none,
            'confirm_after': {'form': 'whole', 'least': 1, 'most': 36500, 'default': 2},
            'keep_days': {'form': 'whole', 'most': 36500, 'default': 30}},
        'repair_plan': {'truth': {'form': ['left', 'right'], 'needed': true}, 'max_deletes': none},

        'match': {
            'left': {'form': 'relation', 'needed': true}, 'right': {'form': 'relation', 'needed': true},
            'id': none, 'amount': none, 'currency': none, 'date': none, 'known_on': none, 'by': none,
            'base_amount': none, 'base_currency': none, 'text': none, 'other_text': none, 'show': none,
            'reference': none, 'rules': none, 'due': none, 'as_of': none, 'where': 'conditions',
            'negate': ['left', 'right', 'both'], 'holidays': 'relation', 'decisions': 'relation', 'carried': 'relation',
            'balance': none, 'opening': none, 'closing': none,
        },
        'match_rule': {
            'name': none, 'on': none, 'find': none, 'similar': none, 'tolerance': none, 'within': none, 'offset': none,
            'where': 'conditions', 'per': 'names', 'pick': {'form': ['oldest'], 'wanted': "'oldest'"},
            'unnamed': ['left', 'right'], 'carried': ['left', 'right'], 'combine': ['left', 'right'],
            'group': ['left', 'right', 'both'], 'all_but': {'form': 'whole', 'least': 1, 'most': 2},
            'up_to': {'form': 'whole', 'least': 2, 'most': 4, 'default': 3},
        },
        'match_text': {'left': 'names', 'right': 'names', 'in': 'names'},
        'roll_forward': {'since': none},

        'entries': {'relation': {'form': 'relation', 'needed': true}, 'drop': none, 'columns': {'form': 'dictionary',
            'wanted': "options by column, such as {'method': {'from': 'Payment Method'}}"}},
        'transactions': {'relation': {'form': 'relation', 'needed': true}, 'columns': none, 'drop': none,
            'where': none},
        'gaps': {'entries': none},
        'fees': {'rates': none},
        'statement_lines': {'sales': {'form': 'relation', 'needed': true}, 'receipts': 'relation',
            'payouts': {'form': 'relation', 'needed': true}, 'booked_fees': none},
        'bank_reconciliation': {'opening': none, 'closing': none},
        'journal': {'accounts': none},
        'no_gaps': {},
        'balances': {},
        'clean': {},
    }) }}
{% endmacro %}
