{# match's options, checked and resolved against both inputs. A `role` is one column on each side. None if not built. #}
{% macro _match_spec(left, right, options) %}
    {% do tieout._check_options('match', options, ['id', 'amount', 'currency', 'date', 'rules', 'by', 'base_amount',
        'base_currency', 'known_on', 'where', 'negate', 'reference', 'due', 'holidays', 'decisions', 'as_of',
        'text', 'other_text', 'show', 'balance', 'opening', 'closing', 'carried']) %}
    {% do tieout._check_relation("match's left input", left) %}
    {% do tieout._check_relation("match's right input", right) %}
    {% set spec = {'left': tieout._input('left', left), 'right': tieout._input('right', right), 'columns': [],
        'as_of': (tieout._as_of() if options.get('as_of') is none else tieout._moment('as_of', options.as_of))[:10],
        'where': options.get('where') or {}, 'negate': options.get('negate'), 'filters': []} %}
    {% if not spec.left.columns or not spec.right.columns %}
        {{ return(none) }}
    {% endif %}
    {% do tieout._check_options('where', spec.where, ['left', 'right']) %}
    {% do tieout._conditions('where', spec.where, none) %}
    {% do tieout._expect(spec.negate in (none, 'left', 'right', 'both'), 'negate', spec.negate,
        "'left', 'right' or 'both'") %}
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

    {% set rules = tieout.bank_rules() if options.get('rules') == 'bank' else options.get('rules') %}
    {% do tieout._expect(rules is sequence and rules is not string
        and rules is not mapping and 0 < rules | length <= 40, 'rules', rules,
        "'bank' or a list of up to 40, each such as {'name': 'by reference', 'on': ['order_ref']}") %}
    {% do tieout._resolve_texts(spec, options) %}
    {% do spec.update({'stated': tieout._stated(spec, options)}) %}
    {% do spec.update({'carried': tieout._carried_month(spec, options.get('carried'))}) %}
    {% for rule in rules %}
        {% do spec.rules.append(tieout._rule(spec, rule, loop.index)) %}
    {% endfor %}
    {% do spec.update({
        'reference': ['_number'] if spec.text else tieout._agreeing(spec, 'reference', options.reference)
            if 'reference' in options else spec.rules[0].plain_on,
        'is_due': tieout._is_due(spec, options.get('due')),
        'decisions': tieout._match_decisions(spec, options.get('decisions')),
    }) %}
    {% do spec.update({'record': {
        'left': spec.left.record, 'right': spec.right.record, 'as_of': spec.as_of, 'negate': spec.negate, 'id': spec.id,
        'amount': spec.amount, 'currency': spec.currency, 'by': by, 'id_type': spec.id_type,
        'amount_type': spec.amount_type, 'name': tieout._name_of(model),
        'decisions': spec.decisions and tieout._record_of('decisions', options.decisions),
        'has_text': spec.text is not none, 'show': spec.show | map(attribute='name') | list,
        'carried': spec.carried and spec.carried.record,
        'opening': spec.stated.opening, 'stated': spec.stated,
        'rules': spec.rules, 'columns': spec.columns,
    }}) %}
    {{ return(spec) }}
{% endmacro %}


{# The condition that the row `t` has been open for too long. #}
{% macro _is_due(spec, given) %}
    {% set widest = (spec.rules | map(attribute='within') | select | map(attribute='due') | sort(attribute='days')
        or [tieout._span('due', '0 days')])[-1] %}
    {% do tieout._check_options('due', given, ['left', 'right']) if given is mapping %}
    {% set conditions = [] %}
    {% for side in ('left', 'right') %}
        {% set own = given.get(side) if given is mapping else given %}
        {% set due = widest if own is none else tieout._span('due', own) %}
        {% do conditions.append('t.' ~ due.day ~ ' < '
            ~ (tieout._day_numbers(spec.as_of, spec.holidays)[due.day] - due.days)) %}
    {% endfor %}
    {{ return('coalesce(' ~ (conditions[0] if conditions[0] == conditions[1]
        else tieout._case([("t._side = 'left'", conditions[0])], conditions[1], none)) ~ ', true)') }}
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
    {% elif tieout._lacks('compare', type) %}
        {% do tieout._fail("column '" ~ role.name ~ "' cannot be compared: " ~ tieout._lacks('compare', type)
            ~ '. Cast it on both sides.') %}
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
{% macro _sought(spec, place, given) %}
    {% do tieout._expect(given is mapping and given | sort in (['in', 'left'], ['in', 'right']), place, given,
        "one side's reference and the other's text, as in {'left': 'reference', 'in': 'description'}") %}
    {% set text_side = 'right' if 'left' in given else 'left' %}
    {% set role = tieout._role(spec, place,
        {'left': given.get('left', given['in']), 'right': given.get('right', given['in'])}) %}
    {{ return({'text_side': text_side,
        'alias': tieout._carry(spec, dict(role, type=tieout._type('text'), is_words=true))}) }}
{% endmacro %}
