{# One rule, checked. Its `on` are the columns that must agree, and it `needs` conditions of the rows that it sees. #}
{% macro _rule(spec, given, number) %}
    {% set rule = tieout._options('match_rule', given, 'rule ' ~ number) %}
    {% do tieout._expect(rule.name is string and rule.name | trim
        and rule.name not in tieout._names_of(spec.rules) + ['manual_match', 'write_off'],
        'the name of rule ' ~ number, rule.name, 'a name of its own') %}
    {% set place = "the rule '" ~ rule.name ~ "': " %}
    {% set is_found = rule.find is true or rule.find == 'several' %}
    {% set whole, _, places = tieout._bound(place ~ 'tolerance', 'tolerance', rule.tolerance or 0,
        spec.amount_type).partition('.') %}
    {% set places = places[:spec.amount_type.scale] %}
    {% do rule.update(
        on=tieout._agreeing(spec, place ~ 'on', rule.on),
        find=none if is_found else rule.find,
        offset='both' if rule.offset is true else rule.offset,
        within=none if rule.within is none else tieout._window(spec, place ~ 'within', rule.within),
        tolerance=(whole ~ '.' ~ places).rstrip('.') if (whole ~ places) | int else none,
    ) %}
    {% for option, holds, wanted in [
        ('within', spec.date, 'left out, or match given a date'),
        ('find', spec.text or not is_found, 'left out, or match given a text'),
        ('similar', spec.text or rule.similar not in (true, 'loosely'), 'a column of each side, or match given a text'),
        ('unnamed', spec.text, 'left out, or match given a text'),
        ('group', (rule.on or rule.per or is_found or rule.similar) and not rule.find,
            'in a rule with the shared reference in on, and no find'),
        ('per', rule.group in ('left', 'right') and spec.date
            and not rule.per | reject('in', ['date', 'business date'] + (['manner'] if spec.text else [])) | list,
            "any of 'date', 'business date' and, with a text, 'manner', in a rule that groups one side"),
        ('all_but', rule.per and not rule.tolerance, 'in a rule with per and no tolerance'),
        ('pick', not (rule.tolerance or rule.find or rule.group),
            'in a rule for equal items: with no tolerance, find or group'),
        ('combine', not (rule.find or rule.group or rule.pick), 'in a rule with no find, group or pick'),
        ('up_to', rule.combine, 'in a rule with combine'),
        ('offset', rule.offset in ('left', 'right', 'both')
            and not (rule.find or rule.group or rule.pick or rule.combine or rule.tolerance),
            "'left', 'right' or 'both', in a rule with no group, pick, combine or tolerance"),
    ] if given.get(option) is not none %}
        {% do tieout._expect(holds, place ~ option, given[option], wanted) %}
    {% endfor %}

    {% set clues = (['_quoted_in' if given.find == 'several' else '_number'] if is_found else [])
        + ([tieout._name_column(spec, place ~ 'similar', rule)] if rule.similar else []) %}
    {% set traits = ['_other_account' if rule.similar or rule.unnamed, '_cash' if rule.unnamed,
        '_way' if rule.unnamed and not (rule.group or rule.combine), '_numbered' if rule.similar] %}
    {{ return(dict(rule, on=rule.on + clues, plain_on=rule.on, traits=traits | select | list if spec.text else [],
        needs=tieout._rule_needs(spec, place, rule, clues, is_found),
        find=rule.find and tieout._sought(spec, place ~ 'find', rule.find))) }}
{% endmacro %}


{# The column in which rows with alike texts are equal. #}
{% macro _name_column(spec, place, rule) %}
    {% set text = spec.text %}
    {% if rule.similar not in (true, 'loosely') %}
        {% set text = tieout._text_role(spec, place, rule.similar) %}
        {% do tieout._expect(text.left and text.right, place, rule.similar, 'a column of each side') %}
        {% do spec.texts.append(text) if text not in spec.texts %}
    {% endif %}
    {{ return(('_own_name_' if rule.offset else '_short_name_' if rule.similar == 'loosely' else '_name_')
        ~ (spec.texts.index(text) + 1)) }}
{% endmacro %}


{# {'left': 'reference', 'in': 'description'}: the left row's reference, in the right row's text. #}
{% macro _sought(spec, place, given) %}
    {% do tieout._expect(given is mapping and given | sort in (['in', 'left'], ['in', 'right']), place, given,
        "one side's reference and the other's text, as in {'left': 'reference', 'in': 'description'}") %}
    {% set role = tieout._role(spec, place,
        {'left': given.get('left', given['in']), 'right': given.get('right', given['in'])}) %}
    {{ return({'text_side': 'right' if 'left' in given else 'left',
        'alias': tieout._carry(spec, dict(role, type=tieout._type('text'), is_words=true))}) }}
{% endmacro %}


{% macro _rule_needs(spec, place, rule, clues, is_found) %}
    {% set needs, is_sum = [], rule.group or rule.combine %}
    {# Two right rows that cancel must not vanish into a sum. #}
    {% do needs.append('not _is_undone') if is_found and rule.group in ('right', 'both') %}
    {% do needs.append('(' ~ tieout._any_is_there(rule.on) ~ ')') if rule.on %}
    {% do needs.extend(tieout._each('@ is not null', clues)) %}
    {% if rule.where %}
        {% do spec.filters.append(tieout._options('sides', rule.where, place ~ 'where')) %}
        {% do needs.append('_where_' ~ spec.filters | length) %}
    {% endif %}
    {% if rule.carried %}
        {% do needs.append("(_side <> '{}' or _is_carried)".format(rule.carried) if spec.carried else 'false') %}
    {% elif spec.carried and rule.similar and not rule.offset and (not rule.within or rule.within.days > 20) %}
        {# The last journal has reversed a duplicate, which must not take the next of a monthly amount. #}
        {% do needs.append("not (_side = 'left' and _was_twin)") %}
    {% endif %}
    {# A sum of several rows is evidence by itself, so there a text may have words that are no known name. A right row
       that quotes a reference, and a numbered cheque on either side, say where they belong. #}
    {% if rule.unnamed %}
        {% do needs.append("(_side <> '{}' or {} is null)".format(rule.unnamed,
            '_name_1' if is_sum else '_own_name_1')) %}
        {% do needs.append("case when _side = 'left' then _number is null or not _is_cheque"
            ~ ' else _number is null and not _is_cheque end') if not is_sum %}
    {% endif %}
    {{ return(needs) }}
{% endmacro %}


{# Whether a row is one that the rule sees. #}
{% macro _is_seen(rule) %}
    {%- set values = [rule.within and rule.within.day, rule.find and rule.find.alias] | select -%}
    ({{ (rule.needs + tieout._each('@ is not null', values)) | join(' and ') or 'true' }})
{%- endmacro %}
