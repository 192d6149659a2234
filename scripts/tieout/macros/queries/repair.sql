{# What limits the repairs of a comparison, by the side that would be written. `most_deletes` has the sides that its
   `plans` mend. `forbidden` gives the reason for each action that a row with no readable key rules out. #}
{% macro _repair_limits(compared, spec, plans) %}
    {% set relation = tieout._relation_of(compared) %}
    {% set counts, guards = tieout._judged_batch(relation).counts, {'most_deletes': {}, 'forbidden': {}} %}
    {% for options in plans | map(attribute='config.meta.tieout.options') %}
        {% set target = 'left' if options.get('truth') == 'right' else 'right' %}
        {% do guards.most_deletes.update({
            target: tieout._rows_allowed(tieout._delete_limit(options), tieout._rows_but(counts[target], ['dropped'])),
        }) %}
    {% endfor %}
    {% for truth, target in [('left', 'right'), ('right', 'left')] %}
        {% do guards.forbidden.update({target: {}}) %}
        {% for action, side, reason in tieout._unread_key_guards(truth, target)
            if tieout._value_of(tieout._unread_keys(spec, relation, side)) %}
            {% do guards.forbidden[target].update({action: reason}) %}
        {% endfor %}
    {% endfor %}
    {{ return(guards) }}
{% endmacro %}


{# A sentence for each kind of repair that a plan withholds. #}
{% macro _withheld_repairs(plan) %}
    {{ return(tieout._plan_notes(tieout._plan_spec_of(plan))) }}
{% endmacro %}


{# A query for some `columns` of a result model, after its key as text, in the key's order. With a `side`, they are
   instead the sensitive fields as that input holds them. #}
{% macro _rows_by_key(spec, relation, columns=[], side=none) %}
    {%- set present, items, same_key, order = tieout._columns_of(relation), [], [], [] -%}
    {%- for name in tieout._names_of(spec.key) + columns | list -%}
        {%- do order.append(tieout._exact('p.' ~ tieout._identifier(name), tieout._find_column(present, name).type)
            ~ ' nulls last') -%}
    {%- endfor -%}
    {%- for column in spec.key -%}
        {%- set name = 'p.' ~ tieout._identifier(column.name) -%}
        {%- do items.append(tieout._as_text(name, tieout._find_column(present, column.name).type)) -%}
        {%- do same_key.append(tieout._exact(tieout._common(column, side, tieout._value(column, side, 't')),
            column.type) ~ ' is not distinct from ' ~ name) if side -%}
    {%- endfor -%}
    {%- for field in spec.fields if side and field.sensitive -%}
        {%- do items.append(tieout._as_text(tieout._aligned(field, side, tieout._value(field, side, 't')),
            field[side].aligned_type)) -%}
    {%- endfor -%}
select {{ tieout._named(items, tieout._numbered_names('text_', items)) | join(', ') }}
    {{- tieout._each(', p.@', tieout._identifiers(columns)) | join }}
from {{ relation }} as p
{% if side %}inner join {{ tieout._recorded_relation(spec[side].record, relation) }} as t on {{ same_key
    | join(' and ') }}{% endif %}
order by {{ order | join(', ') }}
{% endmacro %}


{# For each compared column, how normalize's `columns` read it: its `options` with every default filled in, the
   `processor` and `units` of its minor_units, and a query for how a plan spells each of a list of `meanings`. None if
   they lack it. #}
{% macro _column_mappings(spec, columns) %}
    {% set specs, mapping = tieout._column_specs(columns), {} %}
    {% for column in spec.key + spec.fields %}
        {% set own = tieout._find_column(specs, column.name) %}
        {% set processor,
            units = tieout._minor_units_parts(own and own.minor_units, specs | map(attribute='name') | list) %}
        {% set typed = 'meaning' if column.type.family == 'blob'
            else tieout._as_text(tieout._try_cast('meaning', column.type), column.type) %}
        {% do mapping.update({column.name: own and {
            'options': own, 'processor': processor, 'units': units,
            'meanings': 'select meaning, coalesce(' ~ typed ~ ', meaning) from unnest(?::varchar[]) as map (meaning)',
        }}) %}
    {% endfor %}
    {{ return(mapping) }}
{% endmacro %}


{# Queries on a table `actions`, of a `position` and of texts: key_0 and so on, and before_0, has_before_0, after_0 and
   has_after_0 for each field.
     repeats     finds a key that two actions share
     standing    holds each action against its rows in `found`, the target's rows as normalize reads them, and
                 adds the columns `shown` of those
     unsettled   counts the actions whose key the model `compared` still sets apart #}
{% macro _action_queries(spec, target, compared=none, shown=[]) %}
    {% set truth = 'left' if target == 'right' else 'right' %}
    {% set keys, same_key, typed = [], [], [] %}
    {% for column in spec.key %}
        {% set key = tieout._planned(column, 'a.key_' ~ loop.index0, column.type) %}
        {% do typed.append(key.value) %}
        {% do keys.append(key.comparable) %}
        {% do same_key.append('(' ~ tieout._comparables([column], target, 'r')[0] ~ ') is not distinct from ('
            ~ key.comparable ~ ')') %}
    {% endfor %}
    {% set as_before, unlike, signed = [], [], [] %}
    {% for compared_field in spec.fields %}
        {# The plan saw each value as it is, so compare's leniency holds for the key alone. #}
        {% set field, at = dict(compared_field, trim=false, ignore_case=false), loop.index0 %}
        {% set differs = '(' ~ tieout._comparables([field], target, 'r')[0] ~ ') is distinct from ' %}
        {% set before = tieout._planned(field, 'a.before_' ~ at, field[target].aligned_type).comparable %}
        {% set after = tieout._planned(field, 'a.after_' ~ at, field[truth].aligned_type).comparable %}
        {% do as_before.append('not (a.has_before_' ~ at ~ ' and ' ~ differs ~ '(' ~ before ~ '))') %}
        {% do unlike.append(('a.has_after_' ~ at ~ ' and ' ~ differs ~ '(' ~ after ~ ')',
            tieout._literal(field.name))) %}
        {% do signed.append(('a.has_after_' ~ at ~ ' and ' ~ tieout._noted_currency(field.name, 'r._detail')
            ~ ' is not null', tieout._literal(field.name))) %}
    {% endfor %}
    {% set standing %}
        select
            a.position,
            r._outcome || ' (' || r._reason || ')' as problem,
            {{ as_before | join(' and ') or 'true' }} as is_as_before,
            {{ tieout._case(unlike) }} as unlike_after,
            {{ tieout._case(signed) }} as with_currency,
            {{ tieout._each('r.@', tieout._identifiers(shown)) | join(', ') }}
        from actions as a
        inner join found as r on {{ same_key | join(' and ') }}
    {% endset %}
    {% set unsettled %}
        select count(*) from actions as a
        semi join (
            select * from {{ compared }} where coalesce(_left_outcome, _right_outcome) not in ('matched', 'dropped')
        ) on {{ tieout._all_join(tieout._each('(@)', tieout._key_ids(spec, typed)),
            tieout._each('(@)', tieout._key_ids(spec, tieout._kept_keys(spec)))) | join(' and ') }}
    {% endset %}
    {{ return({
        'repeats': 'select 1 from actions as a group by ' ~ keys | join(', ') ~ ' having count(*) > 1 limit 1',
        'standing': standing,
        'unsettled': unsettled,
    }) }}
{% endmacro %}


{# One of a plan's texts, as a `value` of the type that it came from and in its `comparable` form. #}
{% macro _planned(column, text, type) %}
    {% set value = 'unhex(' ~ text ~ ')' if type.family == 'blob' else tieout._cast(text, type) %}
    {{ return({
        'value': value,
        'comparable': tieout._comparable(dict(column, plan={'type': type, 'aligned_type': type}), 'plan', value),
    }) }}
{% endmacro %}
