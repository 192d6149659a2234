{# match's options, checked and resolved against both inputs; none if those are not built. #}
{% macro _match_spec(left, right, given, unnamed) %}
    {% do tieout._expect(not unnamed, "match's third argument", unnamed, "given by name, as in id='entry_id'") %}
    {% set options = tieout._options('match', dict(given, left=left, right=right)) %}
    {% set rules = tieout.bank_rules() if options.rules == 'bank' else options.rules %}
    {% do tieout._expect(rules is sequence and rules is not string and rules is not mapping
        and 0 < rules | length <= 40, 'rules', rules,
        "'bank' or a list of up to 40, each such as {'name': 'by reference', 'on': ['order_ref']}") %}
    {% do tieout._options('sides', options.where, 'where') %}
    {% set spec = {
        'left': tieout._input('left', left), 'right': tieout._input('right', right),
        'as_of': (tieout._as_of() if options.as_of is none else tieout._moment('as_of', options.as_of))[:10],
        'where': options.where, 'negate': options.negate, 'by': [], 'columns': [], 'filters': [], 'rules': [],
    } %}
    {% if not spec.left.columns or not spec.right.columns %}
        {{ return(none) }}
    {% endif %}

    {% do tieout._resolve_roles(spec, options) %}
    {% do tieout._check_one_currency(spec) if not spec.currency %}
    {% do tieout._resolve_texts(spec, options) %}
    {% do spec.update(holidays=tieout._holidays(options.holidays), stated=tieout._stated(spec, options)) %}
    {% do spec.update(carried=tieout._carried_month(spec, options.carried)) %}
    {% for rule in rules %}
        {% do spec.rules.append(tieout._rule(spec, rule, loop.index)) %}
    {% endfor %}
    {% do spec.update(
        reference=['_number'] if spec.text else tieout._agreeing(spec, 'reference', given.reference)
            if 'reference' in given else spec.rules[0].plain_on,
        is_due=tieout._is_due(spec, options.due),
        decisions=tieout._match_decisions(spec, options.decisions),
    ) %}
    {% do spec.update(record=tieout._record_of_match(spec, given)) %}
    {{ return(spec) }}
{% endmacro %}
