{# A role is one column on each side. #}

{# Gives the spec its roles, their types, and the `block`: the columns in which the rows of any match agree. #}
{% macro _resolve_roles(spec, options) %}
    {% for name in ('id', 'amount', 'currency', 'date', 'base_amount', 'base_currency', 'known_on') %}
        {% do spec.update({name: tieout._role(spec, name, options[name], name == 'known_on')
            if options[name] is not none or name in ('id', 'amount') else none}) %}
    {% endfor %}
    {% for given in tieout._roles_in(options.by) %}
        {% do spec.by.append(tieout._role(spec, 'by', given)) %}
    {% endfor %}
    {% for role in [spec.id] + spec.by if role.name | lower in ('side outcome reason row_count match_id rule currency '
        ~ 'amount date difference status debit credit proposal fingerprint').split() %}
        {% do tieout._fail("id or by names '" ~ role.name
            ~ "', a name reserved for a column of tieout's own results. Rename it.") %}
    {% endfor %}
    {% if (spec.base_amount is none) != (spec.base_currency is none) %}
        {% do tieout._fail('base_amount and base_currency go together. Give both, or neither.') %}
    {% endif %}

    {% set types = [] %}
    {% for name in ('amount', 'base_amount', 'date', 'known_on') if spec[name] %}
        {% for side in ('left', 'right') if spec[name][side] %}
            {% set type, is_money = spec[name][side].type, 'amount' in name %}
            {% do tieout._expect(
                tieout._is_number(type) if is_money else type.family in ('date', 'timestamp', 'timestamptz'),
                name, spec[name][side].name,
                ('a number' if is_money else 'a date or timestamp') ~ ' column of ' ~ spec[side].name) %}
            {% do types.append(type if type.scale is not none else tieout._decimal(34, 10)) if is_money %}
        {% endfor %}
    {% endfor %}
    {% set precision = (tieout._type_for_all(types) or {}).get('precision', 38) %}
    {% set scale = types | map(attribute='scale') | max %}
    {% do spec.update(
        amount_type=tieout._decimal(18 if precision <= 18 else 34, scale), total_type=tieout._decimal(38, scale),
        id_type=tieout._common_type(spec.id.left.type, spec.id.right.type) or tieout._type('text'),
        block=['_currency', '_base_currency'] + tieout._numbered_names('_by_', spec.by),
    ) %}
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


{# The type in which a role's columns are compared. #}
{% macro _role_type(spec, role) %}
    {% set type = tieout._common_type(role.left.type, role.right.type) %}
    {% if type is none %}
        {# dbt loads a seed's empty column as integer. #}
        {% for side in ('left', 'right') if not tieout._value_of('select count({}) from {}'.format(
            tieout._identifier(role[side].name), spec[side].relation.render())) %}
            {{ return(tieout._type('text')) }}
        {% endfor %}
        {% do tieout._fail(tieout._no_common_type(spec, role)) %}
    {% elif tieout._lacks('compare', type) %}
        {% do tieout._fail("column '" ~ role.name ~ "' cannot be compared: " ~ tieout._lacks('compare', type)
            ~ '. Cast it on both sides.') %}
    {% endif %}
    {{ return(type) }}
{% endmacro %}


{# The aliases of columns that must agree. #}
{% macro _agreeing(spec, place, given) %}
    {% set aliases = [] %}
    {% for item in tieout._roles_in(given) %}
        {% set role = tieout._role(spec, place, item) %}
        {% do aliases.append(tieout._carry(spec, dict(role, type=tieout._role_type(spec, role)))) %}
    {% endfor %}
    {{ return(aliases) }}
{% endmacro %}


{# A role's alias. Each is carried once, however many rules use it. #}
{% macro _carry(spec, role) %}
    {% for known in spec.columns if known == dict(role, alias=known.alias) %}
        {{ return(known.alias) }}
    {% endfor %}
    {% do spec.columns.append(dict(role, alias='_on_' ~ (spec.columns | length + 1))) %}
    {{ return(spec.columns[-1].alias) }}
{% endmacro %}
