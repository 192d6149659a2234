{# match's options, checked and resolved against both inputs. A `role` is one column on each side. None if not built. #}
{% macro _match_spec(left, right, options) %}
    {% do tieout._check_options('match', options, ['id', 'amount', 'currency', 'date', 'rules', 'by', 'base_amount',
        'base_currency', 'known_on', 'where', 'negate', 'reference', 'due', 'holidays', 'decisions', 'as_of']) %}
    {% do tieout._check_relation("match's left input", left) %}
    {% do tieout._check_relation("match's right input", right) %}
    {% set spec = {'left': tieout._input('left', left), 'right': tieout._input('right', right), 'columns': [],
        'as_of': (tieout._as_of() if options.get('as_of') is none else tieout._moment('as_of', options.as_of))[:10],
        'where': options.get('where') or {}, 'negate': options.get('negate')} %}
    {% if not spec.left.columns or not spec.right.columns %}
        {{ return(none) }}
    {% endif %}
    {% do tieout._check_options('where', spec.where, ['left', 'right']) %}
    {% do tieout._conditions('where', spec.where, none) %}
    {% do tieout._expect(spec.negate in (none, 'left', 'right'), 'negate', spec.negate, "'left' or 'right'") %}
    {% for name in ('id', 'amount', 'currency', 'date', 'base_amount', 'base_currency', 'known_on') %}
        {% set given = options.get(name) %}
        {% do spec.update({name: tieout._role(spec, name, given, name == 'known_on') if given is not none
            or name in ('id', 'amount') else none}) %}
    {% endfor %}
    {% do tieout._check_money(spec) %}
    {% set by = [] %}
    {% for given in tieout._roles_in(options.get('by')) %}
        {% do by.append(tieout._role(spec, 'by', given)) %}
    {% endfor %}
    {% for role in [spec.id] + by if role.name | lower in ['side', 'outcome', 'reason', 'row_count', 'match_id', 'rule',
        'currency', 'amount', 'date', 'difference', 'status', 'debit', 'credit', 'proposal', 'fingerprint'] %}
        {% do tieout._fail("id or by names '" ~ role.name
            ~ "', a name reserved for a column of tieout's own results. Rename it.") %}
    {% endfor %}
    {% do spec.update({'by': by, 'block': ['_currency', '_base_currency'] + tieout._numbered_names('_by_', by),
        'id_type': tieout._common_type(spec.id.left.type, spec.id.right.type) or tieout._type('text'),
        'holidays': tieout._holidays(options.get('holidays')), 'rules': []}) %}

    {% do tieout._check_one_currency(spec, {'left': left, 'right': right}) %}

    {% set rules = options.get('rules') %}
    {% do tieout._expect(rules is sequence and rules is not string
        and rules is not mapping and 0 < rules | length <= 20, 'rules', rules,
        "a list of up to 20, each such as {'name': 'by reference', 'on': ['order_ref']}") %}
    {% for rule in rules %}
        {% do spec.rules.append(tieout._rule(spec, rule, loop.index)) %}
    {% endfor %}
    {% set due = tieout._span('due', options.due) if options.get('due') is not none else (spec.rules
        | map(attribute='within') | select | sort(attribute='days') or [tieout._span('due', '0 days')])[-1] %}
    {% do spec.update({
        'reference': tieout._agreeing(spec, 'reference', options.reference) if 'reference' in options
            else spec.rules[0].on,
        'due': dict(due, since=tieout._day_numbers(spec.as_of, spec.holidays)[due.day] - due.days),
        'decisions': tieout._match_decisions(spec, options.get('decisions')),
    }) %}
    {% do spec.update({'record': {
        'left': spec.left.record, 'right': spec.right.record, 'as_of': spec.as_of, 'negate': spec.negate, 'id': spec.id,
        'amount': spec.amount, 'currency': spec.currency, 'by': by, 'id_type': spec.id_type,
            'amount_type': spec.amount_type,
        'decisions': spec.decisions and tieout._record_of('decisions', options.decisions),
            'name': tieout._name_of(model),
    }}) %}
    {{ return(spec) }}
{% endmacro %}


{% macro _roles_in(given) %}
    {{ return([] if given is none else [given] if given is string or given is mapping else given) }}
{% endmacro %}


{% macro _role(spec, place, given, may_be_one_sided=false) %}
    {% set names = {'left': given, 'right': given} if given is string else given %}
    {% do tieout._expect(names is mapping and names and not names | reject('in', ['left', 'right']) | list
        and (may_be_one_sided or names | length == 2) and not names.values() | reject('string') | list, place, given,
        "a column of both sides, or one for each, as in {'left': 'id', 'right': 'entry_id'}") %}
    {% set role = {'left': none, 'right': none} %}
    {% for side, name in names.items() %}
        {% do role.update({side: tieout._required_column(place, name, spec[side].name, spec[side].columns)}) %}
    {% endfor %}
    {{ return(dict(role, name=(role.left or role.right).name)) }}
{% endmacro %}


{# Gives the spec an `amount_type` that holds every amount exactly. #}
{% macro _check_money(spec) %}
    {% if (spec.base_amount is none) != (spec.base_currency is none) %}
        {% do tieout._fail('base_amount and base_currency go together. Give both, or neither.') %}
    {% elif not spec.currency and tieout._find_column(spec.left.columns + spec.right.columns, 'currency') %}
        {% do tieout._fail('an input has a column currency, and different currencies must not match. '
            ~ "Set currency='currency'.") %}
    {% endif %}
    {% set types = [] %}
    {% for side in ('left', 'right') %}
        {% for name in ('amount', 'base_amount') if spec[name] %}
            {% set type = spec[name][side].type %}
            {% do tieout._expect(tieout._is_number(type), name, spec[name][side].name,
                'a number column of ' ~ spec[side].name) %}
            {% do types.append(type if type.scale is not none else tieout._decimal(34, 10)) %}
        {% endfor %}
        {% for name in ('date', 'known_on') if spec[name] and spec[name][side] %}
            {% do tieout._expect(spec[name][side].type.family in ('date', 'timestamp', 'timestamptz'), name,
                spec[name][side].name, 'a date or timestamp column of ' ~ spec[side].name) %}
        {% endfor %}
    {% endfor %}
    {% set scale = types | map(attribute='scale') | max %}
    {% set precision = (tieout._type_for_all(types) or {}).get('precision', 38) %}
    {% do spec.update({'amount_type': tieout._decimal(18 if precision <= 18 else 34, scale)}) %}
{% endmacro %}


{% macro _rule(spec, given, number) %}
    {% do tieout._check_options('rule ' ~ number, given,
        ['name', 'on', 'find', 'tolerance', 'within', 'group', 'pick', 'combine', 'up_to']) %}
    {% set taken = spec.rules | map(attribute='name') | list + ['manual_match', 'write_off'] %}
    {% do tieout._expect(given.get('name') is string and given.name | trim and given.name not in taken,
        'the name of rule ' ~ number, given.get('name'), 'a name of its own') %}
    {% set place = "the rule '" ~ given.name ~ "': " %}
    {% set rule = dict({'find': none, 'group': none, 'pick': none, 'combine': none, 'up_to': 3}, **given) %}
    {% set tolerance = tieout._bound(place ~ 'tolerance', 'tolerance', given.get('tolerance') or 0, spec.amount_type) %}
    {% set whole, _, places = tolerance.partition('.') %}
    {% do rule.update({
        'on': tieout._agreeing(spec, place ~ 'on', given.get('on')),
        'within': tieout._span(place ~ 'within', given.within) if given.get('within') is not none else none,
        'tolerance': none if not (whole ~ places[:spec.amount_type.scale]) | int
            else (whole ~ '.' ~ places[:spec.amount_type.scale]).rstrip('.'),
    }) %}
    {% for option, holds, wanted in [
        ('within', spec.date, "left out, or match given a date"),
        ('group', rule.group in ('left', 'right', 'both') and rule.on and not rule.find,
            "'left', 'right' or 'both', with the shared reference in on, and no find"),
        ('pick', rule.pick == 'oldest' and not (rule.tolerance or rule.find or rule.group),
            "'oldest', in a rule for equal items: with no tolerance, find or group"),
        ('combine', rule.combine in ('left', 'right') and not (rule.find or rule.group or rule.pick),
            "'left' or 'right', in a rule with no find, group or pick"),
        ('up_to', rule.combine and rule.up_to in (2, 3, 4), '2, 3 or 4, in a rule with combine'),
    ] if given.get(option) is not none %}
        {% do tieout._expect(holds, place ~ option, given[option], wanted) %}
    {% endfor %}
    {{ return(dict(rule, find=rule.find and tieout._finding(spec, place ~ 'find', rule.find))) }}
{% endmacro %}


{# The aliases of columns that must agree. Each pair of columns is carried once, however many rules use it. #}
{% macro _agreeing(spec, place, given) %}
    {% set aliases = [] %}
    {% for item in tieout._roles_in(given) %}
        {% do aliases.append(tieout._carry(spec, tieout._shared_role(spec, tieout._role(spec, place, item)))) %}
    {% endfor %}
    {{ return(aliases) }}
{% endmacro %}


{% macro _shared_role(spec, role) %}
    {% set type = tieout._common_type(role.left.type, role.right.type) %}
    {# dbt loads a seed's empty column as integer. #}
    {% for side in ('left', 'right') if type is none
        and not tieout._value_of('select count(' ~ tieout._identifier(role[side].name)
        ~ ') from ' ~ tieout._recorded_relation(spec[side].record, this)) %}
        {{ return(dict(role, type=tieout._type('text'))) }}
    {% endfor %}
    {% if type is none %}
        {% do tieout._fail(tieout._no_common_type(spec, role)) %}
    {% endif %}
    {{ return(dict(role, type=type)) }}
{% endmacro %}


{% macro _carry(spec, column) %}
    {% for known in spec.columns if dict(known, alias=none) == dict(column, alias=none) %}
        {{ return(known.alias) }}
    {% endfor %}
    {% do spec.columns.append(dict(column, alias='_on_' ~ (spec.columns | length + 1))) %}
    {{ return(spec.columns[-1].alias) }}
{% endmacro %}


{# {'left': 'reference', 'in': 'description'}: the left row's reference, in the right row's text. #}
{% macro _finding(spec, place, given) %}
    {% do tieout._expect(given is mapping and given | sort in (['in', 'left'], ['in', 'right']), place, given,
        "one side's reference and the other's text, as in {'left': 'reference', 'in': 'description'}") %}
    {% set text_side = 'right' if 'left' in given else 'left' %}
    {% set role = tieout._role(spec, place,
        {'left': given.get('left', given['in']), 'right': given.get('right', given['in'])}) %}
    {{ return({'text_side': text_side,
        'alias': tieout._carry(spec, dict(role, type=tieout._type('text'), is_words=true))}) }}
{% endmacro %}
