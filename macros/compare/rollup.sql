{# A group keeps its number of lines in `_detail_rows`. compare leaves that out, and conservation adds it up. #}
{% macro rollup(relation=none, by=none, sums=none, count=none) %}
    {%- set options = dict(kwargs, by=by, sums=sums, count=count) -%}
    {%- do config(materialized='view', meta={'tieout': {'kind': 'rollup', 'options': options}}) -%}
    {%- do tieout._record_of("rollup's input", relation) if execute -%}
    {%- call(spec) tieout._when_built(tieout._rollup_spec, relation, options) -%}
    {%- set groups, own = tieout._identifiers(tieout._names_of(spec.by)), spec.own -%}

with lines as (
    select
    {%- for column in spec.by %}
        {{ tieout._aliased(tieout._exact(column.value, column.type) if column.type.family == 'text' else column.value,
            column.name) }},
    {%- endfor %}
    {%- for column in spec.sums %}
        {{ column.exact }} as _amount_{{ loop.index }},
        {{ column.is_inexact }} as _is_inexact_{{ loop.index }},
    {%- endfor %}
    {%- for currency in tieout._exact_texts(spec.currencies) %}
        {{ currency }} as _currency_{{ loop.index }},
    {%- endfor %}
        {{ tieout._list(tieout._named(own.values(), own | list)) }},
        case when {{ own['_outcome'] }} = 'dropped' then coalesce({{ own['_reason'] }}, 'dropped') end as _dropped_as
    from {{ relation }}
),

grouped as (
    select
        {{ tieout._list(groups) }},
    {%- for column in spec.sums %}
        {{ tieout._aliased(column.total, column.name) }},
    {%- endfor %}
        count(*) as _detail_rows,
        _dropped_as,
        {{ tieout._group_problem(spec) }} as _problem,
        {{ tieout._currency_label(tieout._map(tieout._group_currency_note, spec.sums)) }} as _currency_notes
    from lines
    group by {{ groups | join(', ') }}, _dropped_as
)

select
    {{ tieout._list(groups + tieout._identifiers(tieout._names_of(spec.sums)), 1) }},
    {%- if count %}
    _detail_rows as {{ tieout._identifier(count) }},
    {%- endif %}
    _detail_rows,
    case when _dropped_as is not null then 'dropped' when _problem is not null then 'rejected' end as _outcome,
    coalesce(_dropped_as, {{ tieout._split_part('_problem', '|', 1) }}) as _reason,
    case
        when _dropped_as is not null or _problem is null then _currency_notes
        else substr(_problem, position('|' in _problem) + 1)
    end as _detail
from grouped
    {%- endcall -%}
{% endmacro %}


{# `by` and `sums` are names, or dictionaries of new names for them. #}
{% macro _rollup_spec(relation, options) %}
    {% set sources = dict(options) %}
    {% for role in ('by', 'sums') if options[role] is mapping %}
        {% do sources.update({role: options[role].values() | list}) %}
    {% endfor %}
    {% set sources, columns = tieout._options('rollup', sources), tieout._built_columns(relation) %}
    {% do return(none) if not columns %}
    {% do tieout._expect(sources.by, 'by', options.by, "the columns that make a group, such as ['order_id']") %}
    {% set spec = {'by': [], 'sums': [], 'own': {}} %}
    {% for role in ('by', 'sums') %}
        {% for name, source in zip(options[role] if options[role] is mapping else sources[role], sources[role]) %}
            {% set found = tieout._required_column(role, source, relation.identifier, columns) %}
            {% do spec[role].append(dict(found, name=name, source=found, value=tieout._identifier(found.name))) %}
        {% endfor %}
    {% endfor %}
    {% set taken = {'_detail_rows': true} %}
    {% for name in tieout._names_of(spec.by + spec.sums) + [options.count] if name %}
        {% if name | lower in taken or tieout._is_reserved(name) %}
            {% do tieout._fail("rollup would have two columns named '" ~ name ~ "'. Give one another name.") %}
        {% endif %}
        {% do taken.update({name | lower: true}) %}
    {% endfor %}
    {% for column in spec.sums %}
        {% do column.update(tieout._exact_sum(column, 'sum(_amount_' ~ loop.index ~ ')')) %}
    {% endfor %}
    {% for name in ('_outcome', '_reason', '_detail') %}
        {% set has_it = tieout._find_column(columns, name) and tieout._find_column(columns, '_outcome') %}
        {% do spec.own.update({name: name if has_it else tieout._null_text()}) %}
    {% endfor %}
    {{ return(dict(spec, currencies=tieout._currency_columns(columns, spec.sums | map(attribute='source') | list))) }}
{% endmacro %}


{# A line's amount in a type that adds up exactly and in any order, whether that `is_inexact`, and the group's total. A
   total has room for ten thousand million lines, and still has a common type with the other side's. #}
{% macro _exact_sum(column, sum) %}
    {% set type = column.type %}
    {% set widest = tieout._total_type("sums names '" ~ column.source.name ~ "', ", [type]) %}
    {% if type.family == 'float' %}
        {% set exact = tieout._as_decimal(column.value, type, 37, 20) %}
        {{ return({'exact': exact, 'total': tieout._cast(tieout._to_text(sum), 'double'),
            'is_inexact': tieout._cast(tieout._to_text(exact), type) ~ ' is distinct from ' ~ column.value}) }}
    {% endif %}
    {% set roomy = tieout._decimal([type.precision + 10, 38] | min, type.scale) if type.precision else widest %}
    {{ return({'exact': tieout._addable(column.value, type), 'total': tieout._cast(sum, roomy), 'is_inexact': 'false',
        'widest': widest}) }}
{% endmacro %}


{# Why a group has no total that could be compared, as 'reason|detail'. #}
{% macro _group_problem(spec) %}
    {%- set rejection = tieout._exact_text("coalesce(_reason, 'rejected') || '|' || coalesce(_detail, '')") -%}
    {%- set signs = tieout._numbered_names('_currency_', spec.currencies)
        + tieout._map(tieout._noted_currency, spec.sums | map(attribute='source.name'), '_detail') -%}
        case
            when count(case when _outcome <> 'dropped' then 1 end) > 0
                then min(case when _outcome <> 'dropped' then {{ rejection }} end)
    {%- for column in spec.sums %}
        {%- if column.type.family == 'float' %}
            when count(case when _is_inexact_{{ loop.index }} then 1 end) > 0
                then {{ tieout._literal('too_precise|' ~ column.name
                    ~ ': a line has a float that no decimal holds. Round it first.') }}
        {%- endif %}
    {%- endfor %}
    {%- if signs %}
            when {{ tieout._each('min(@) <> max(@)', signs) | join(' or ') }}
                then 'unlike_currencies|its lines are in several currencies. Add the currency to by.'
    {%- endif %}
        end
{%- endmacro %}


{% macro _group_currency_note(column) %}
    {%- set start = tieout._literal(tieout._currency_note_start(column.name)) -%}
{{ start }} || min({{ tieout._noted_currency(column.source.name, '_detail') }}) || ']'
{%- endmacro %}


{# For conservation: every line of the detail is in a group, and every cent in a total. #}
{% macro _rollup_figures(node, label) %}
    {% set parent, groups = tieout._parents(node)[0], tieout._relation_of(node) %}
    {% set detail, lines = tieout._relation_of(parent), 'coalesce(sum(_detail_rows), 0)' %}
    {% set about = label ~ ': lines of ' ~ parent.name %}
    {% set figures = tieout._counted_twice(about, ['count(*)', detail.render()], [lines, groups])
        + tieout._reader_figures(parent, about, lines, groups) %}
    {% for column in tieout._rollup_spec(detail, tieout._meta_of(node).options).sums if column.type.family != 'float' %}
        {% do figures.extend(tieout._counted_twice(about ~ ', total of ' ~ column.source.name,
            ['coalesce(sum(' ~ column.exact ~ '), 0)', detail.render()],
            ['coalesce(sum(' ~ tieout._identifier(column.name) ~ '), 0)', groups], column.widest)) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}
