{# One rule, checked. Its `on` are the columns that must agree, and it `needs` conditions of the rows that it sees. #}
{% macro _rule(spec, given, number) %}
    {% do tieout._check_options('rule ' ~ number, given, ['name', 'on', 'find', 'similar', 'unnamed', 'where',
        'carried', 'tolerance', 'within', 'group', 'per', 'all_but', 'pick', 'combine', 'up_to', 'offset']) %}
    {% set taken = spec.rules | map(attribute='name') | list + ['manual_match', 'write_off'] %}
    {% do tieout._expect(given.get('name') is string and given.name | trim and given.name not in taken,
        'the name of rule ' ~ number, given.get('name'), 'a name of its own') %}
    {% set place = "the rule '" ~ given.name ~ "': " %}
    {% set rule = dict(dict({}.fromkeys(['find', 'similar', 'unnamed', 'carried', 'group', 'all_but', 'pick', 'combine',
        'offset']), up_to=3), **given) %}
    {% set tolerance = tieout._bound(place ~ 'tolerance', 'tolerance', given.get('tolerance') or 0, spec.amount_type) %}
    {% set whole, _, places = tolerance.partition('.') %}
    {% set is_found = rule.find is true or rule.find == 'several' %}
    {% do rule.update({
        'on': tieout._agreeing(spec, place ~ 'on', given.get('on')),
        'find': none if is_found else rule.find,
        'per': tieout._names(place ~ 'per', given.get('per')),
        'offset': 'both' if rule.offset is true else rule.offset,
        'within': tieout._window(spec, place ~ 'within', given.within) if given.get('within') is not none else none,
        'tolerance': none if not (whole ~ places[:spec.amount_type.scale]) | int
            else (whole ~ '.' ~ places[:spec.amount_type.scale]).rstrip('.'),
    }) %}
    {% set has_reference = rule.on or rule.per or is_found or rule.similar %}
    {% for option, holds, wanted in [
        ('within', spec.date, "left out, or match given a date"),
        ('find', not is_found or spec.text, "left out, or match given a text"),
        ('similar', spec.text or rule.similar not in (true, 'loosely'), "a column of each side, or match given a text"),
        ('unnamed', rule.unnamed in ('left', 'right') and spec.text, "'left' or 'right', with match given a text"),
        ('carried', rule.carried in ('left', 'right'), "'left' or 'right'"),
        ('group', rule.group in ('left', 'right', 'both') and has_reference and not rule.find,
            "'left', 'right' or 'both', with the shared reference in on, and no find"),
        ('per', rule.group in ('left', 'right') and spec.date
            and not rule.per | reject('in', ['date', 'business date'] + (['manner'] if spec.text else [])) | list,
            "any of 'date', 'business date' and, with a text, 'manner', in a rule that groups one side"),
        ('all_but', rule.all_but in (1, 2) and rule.per and not rule.tolerance,
            '1 or 2, in a rule with per and no tolerance'),
        ('pick', rule.pick == 'oldest' and not (rule.tolerance or rule.find or rule.group),
            "'oldest', in a rule for equal items: with no tolerance, find or group"),
        ('combine', rule.combine in ('left', 'right') and not (rule.find or rule.group or rule.pick),
            "'left' or 'right', in a rule with no find, group or pick"),
        ('up_to', rule.combine and rule.up_to in (2, 3, 4), '2, 3 or 4, in a rule with combine'),
        ('offset', rule.offset in ('left', 'right', 'both')
            and not (rule.find or rule.group or rule.pick or rule.combine or rule.tolerance),
            "'left', 'right' or 'both', in a rule with no group, pick, combine or tolerance"),
    ] if given.get(option) is not none %}
        {% do tieout._expect(holds, place ~ option, given[option], wanted) %}
    {% endfor %}
    {% set clues = (['_quoted_in' if given.find == 'several' else '_number'] if is_found else [])
        + ([tieout._name_column(spec, place, rule)] if rule.similar else []) %}
    {# Two right rows that cancel must not vanish into a sum. #}
    {% set needs = (['not _is_undone'] if is_found and rule.group in ('right', 'both') else [])
        + (['(' ~ tieout._any_is_there(rule.on) ~ ')'] if rule.on else [])
        + tieout._each('@ is not null', clues) + tieout._rule_conditions(spec, place, rule, given.get('where')) %}
    {{ return(dict(rule, on=rule.on + clues, plain_on=rule.on, needs=needs, traits=tieout._rule_traits(spec, rule),
        find=rule.find and tieout._sought(spec, place ~ 'find', rule.find))) }}
{% endmacro %}


{# The column in which rows with alike texts are equal. #}
{% macro _name_column(spec, place, rule) %}
    {% set text = spec.text if rule.similar in (true, 'loosely') else tieout._text_role(spec, place ~ 'similar',
        rule.similar) %}
    {% do spec.texts.append(text) if text not in spec.texts %}
    {{ return(('_own_name_' if rule.offset else '_short_name_' if rule.similar == 'loosely' else '_name_')
        ~ (spec.texts.index(text) + 1)) }}
{% endmacro %}


{% macro _rule_conditions(spec, place, rule, where) %}
    {% set conditions = [] %}
    {% if where %}
        {% do tieout._check_options(place ~ 'where', where, ['left', 'right']) %}
        {% do spec.filters.append(tieout._conditions(place ~ 'where', where, none)) %}
        {% do conditions.append('_where_' ~ spec.filters | length) %}
    {% endif %}
    {% if rule.carried %}
        {% do conditions.append("(_side <> '" ~ rule.carried ~ "' or _is_carried)" if spec.carried else 'false') %}
    {% endif %}
    {# The last journal has reversed a duplicate, which must not take the next of a monthly amount. #}
    {% if spec.carried and rule.similar and not (rule.offset or rule.carried)
        and (rule.within or {}).get('days', 99) > 20 %}
        {% do conditions.append("not (_side = 'left' and _was_twin)") %}
    {% endif %}
    {# A sum of several rows is evidence by itself, so there a text may have words that are no known name. A right row
       that quotes a reference, and a numbered cheque on either side, say where they belong. #}
    {% if rule.unnamed %}
        {% do conditions.append("(_side <> '" ~ rule.unnamed ~ "' or "
            ~ ('_name_1' if rule.group or rule.combine else '_own_name_1') ~ ' is null)') %}
    {% endif %}
    {% if rule.unnamed and not (rule.group or rule.combine) %}
        {% do conditions.append("case when _side = 'left' then _number is null or not _is_cheque"
            ~ ' else _number is null and not _is_cheque end') %}
    {% endif %}
    {{ return(conditions) }}
{% endmacro %}


{# Whether a row is one that the rule sees. #}
{% macro _is_seen(rule) %}
    {% set values = [rule.within and rule.within.day, rule.find and rule.find.alias] | select %}
    {{ return('(' ~ ((rule.needs + tieout._each('@ is not null', values)) | join(' and ') or 'true') ~ ')') }}
{% endmacro %}
