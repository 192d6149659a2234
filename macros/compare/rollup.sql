{% macro rollup(relation=none, by=none, sums=none, count=none) %}
    {%- set options = {'by': by, 'sums': sums, 'count': count} -%}
    {%- do config(materialized='view', meta={'tieout': {'kind': 'rollup', 'options': options}}) -%}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('rollup', kwargs, options | list) -%}
    {%- do tieout._record_of("rollup's input", relation) -%}
    {%- set spec = tieout._rollup_spec(relation, options) -%}
    {%- if spec is none -%}
        {{ return(tieout._not_built(relation)) }}
    {%- endif -%}
    {%- set names = tieout._identifiers(spec.by | map(attribute='name')) -%}
    {%- set totals = tieout._identifiers(spec.sums | map(attribute='name')) -%}
    {%- set counts = tieout._identifiers([count] if count else []) -%}
    {%- set faults = tieout._group_faults(spec) -%}

with lines as (
    select
        {{ tieout._list(spec.line_items) }}
    from {{ relation }}
),

grouped as (
    select
        {{ tieout._list(names + tieout._named(spec.sums | map(attribute='total') | list, totals)) }},
        count(*) as {{ tieout._detail_count() }},
        _dropped_as,
        {{ tieout._case(faults) }} as _problem,
        {{ tieout._group_currency_notes(spec) }} as _currency_notes
    from lines
    group by {{ (names + ['_dropped_as']) | join(', ') }}
)

select
    {{ tieout._list(names + totals + tieout._named([tieout._detail_count()] * counts | length, counts), 1) }},
    {{ tieout._detail_count() }},
    case when _dropped_as is not null then 'dropped' when _problem is not null then 'rejected' end as _outcome,
    coalesce(_dropped_as, {{ tieout._split_part('_problem', '|', 1) }}) as _reason,
    case
        when _dropped_as is not null or _problem is null then _currency_notes
        else substr(_problem, position('|' in _problem) + 1)
    end as _detail
from grouped
{%- endmacro %}


{# The column in which a group keeps its number of lines. compare leaves it out, and conservation adds it up. #}
{% macro _detail_count() %}{{ return('_detail_rows') }}{% endmacro %}


{% macro _rollup_spec(relation, options) %}
    {% set columns, spec = tieout._columns_of(relation), {'by': [], 'sums': [], 'line_items': []} %}
    {% if not columns %}
        {{ return(none) }}
    {% endif %}
    {% for role in ('by', 'sums') %}
        {% set given = options[role] %}
        {% set sources = tieout._names(role, given.values() | list if given is mapping else given) %}
        {% for name, source in zip(given if given is mapping else sources, sources) %}
            {% set found = tieout._required_column(role, source, relation.identifier, columns) %}
            {% do spec[role].append({'name': name, 'source': found, 'value': tieout._identifier(found.name)}) %}
        {% endfor %}
    {% endfor %}
    {% do tieout._expect(spec.by, 'by', options.by, "the columns that make a group, such as ['order_id']") %}
    {% do tieout._expect(options.count is none or options.count is string, 'count', options.count, 'a name') %}
    {% set names = (spec.by + spec.sums) | map(attribute='name') | list + [options.count] | select | list %}
    {% for name in names if names | map('lower') | select('==', name | lower) | list | length > 1
        or tieout._is_reserved(name) or name | lower == tieout._detail_count() %}
        {% do tieout._fail("rollup would have two columns named '" ~ name ~ "'. Give one another name.") %}
    {% endfor %}

    {% for column in spec.by %}
        {% set type = column.source.type %}
        {% do spec.line_items.append(tieout._aliased(
            tieout._exact(column.value, type) if type.family == 'text' else column.value, column.name)) %}
    {% endfor %}
    {% for column in spec.sums %}
        {% do column.update(tieout._exact_sum(column, '_amount_' ~ loop.index)) %}
        {% do spec.line_items.extend([column.exact ~ ' as _amount_' ~ loop.index,
            column.is_inexact ~ ' as _is_inexact_' ~ loop.index]) %}
    {% endfor %}
    {% set own = {} %}
    {% for name in ('_outcome', '_reason', '_detail') %}
        {% set has_it = tieout._find_column(columns, name) and tieout._find_column(columns, '_outcome') %}
        {% do own.update({name: name if has_it else tieout._null_text()}) %}
    {% endfor %}
    {% set currencies = tieout._currency_columns(columns, spec.sums | map(attribute='source') | list) %}
    {% do spec.update({'currencies': tieout._numbered_names('_currency_', currencies)}) %}
    {% do spec.line_items.extend(tieout._named(tieout._exact_texts(currencies) + own.values() | list + [
        tieout._when(own['_outcome'] ~ " = 'dropped'", 'coalesce(' ~ own['_reason'] ~ ", 'dropped')"),
    ], spec.currencies + own | list + ['_dropped_as'])) %}
    {{ return(spec) }}
{% endmacro %}


{# A line's amount in a type that adds up exactly and in any order, whether that `is_inexact`, and the group's total. A
   total has room for ten thousand million lines, and still has a common type with the other side's. #}
{% macro _exact_sum(column, amount) %}
    {% set type = column.source.type %}
    {% set total_type = tieout._total_type("sums names '" ~ column.source.name ~ "', ", [type]) %}
    {% if type.family == 'float' %}
        {% set exact = tieout._as_decimal(column.value, type, 37, 20) %}
        {{ return({
            'exact': exact,
            'is_inexact': tieout._cast(tieout._cast(exact, 'text'), type) ~ ' is distinct from ' ~ column.value,
            'total': tieout._cast(tieout._cast('sum(' ~ amount ~ ')', 'text'), 'double'),
        }) }}
    {% endif %}
    {% set total_type = tieout._decimal([type.precision + 10, 38] | min, type.scale) if type.precision
        else total_type %}
    {{ return({'exact': tieout._addable(column.value, type), 'is_inexact': 'false',
        'total': tieout._cast('sum(' ~ amount ~ ')', total_type)}) }}
{% endmacro %}


{# Why a group has no total that could be compared, as (condition, 'reason|detail'). #}
{% macro _group_faults(spec) %}
    {% set is_rejected = "_outcome <> 'dropped'" %}
    {% set problem = tieout._exact("coalesce(_reason, 'rejected') || '|' || coalesce(_detail, '')",
        tieout._type('text')) %}
    {% set faults = [('count(' ~ tieout._when(is_rejected, '1') ~ ') > 0',
        'min(' ~ tieout._when(is_rejected, problem) ~ ')')] %}
    {% set signs = spec.currencies | list %}
    {% for column in spec.sums %}
        {% do signs.append(tieout._noted_currency(column.source.name, '_detail')) %}
        {% do faults.append(('count(case when _is_inexact_' ~ loop.index ~ ' then 1 end) > 0', tieout._literal(
            'too_precise|' ~ column.name ~ ': a line has a float that no decimal holds. Round it first.')))
            if column.source.type.family == 'float' %}
    {% endfor %}
    {{ return(faults + ([(tieout._each('min(@) <> max(@)', signs) | join(' or '),
        "'unlike_currencies|its lines are in several currencies. Add the currency to by.'")] if signs else [])) }}
{% endmacro %}


{% macro _group_currency_notes(spec) %}
    {% set notes = [] %}
    {% for column in spec.sums %}
        {% do notes.append(tieout._literal(tieout._currency_note_start(column.name)) ~ ' || min('
            ~ tieout._noted_currency(column.source.name, '_detail') ~ ") || ']'") %}
    {% endfor %}
    {{ return(tieout._joined_detail(notes or [tieout._null_text()])) }}
{% endmacro %}


{# For conservation: every line of the detail is in a group, and every cent in a total. #}
{% macro _rollup_figures(node, label) %}
    {% set parent, groups = tieout._parents(node)[0], tieout._relation_of(node) %}
    {% set detail, lines = tieout._relation_of(parent), 'coalesce(sum(' ~ tieout._detail_count() ~ '), 0)' %}
    {% set about = label ~ ': lines of ' ~ parent.name %}
    {% set figures = [
        tieout._figure(about, 'found', 'count(*)', detail.render()),
        tieout._figure(about, 'expected', lines, groups),
    ] + tieout._reader_figures(parent, about, lines, groups) %}
    {% for column in tieout._rollup_spec(detail, tieout._meta_of(node).options).sums
        if column.source.type.family != 'float' %}
        {% set type, figure = tieout._total_type('', [column.source.type]),
            about ~ ', total of ' ~ column.source.name %}
        {% do figures.extend([
            tieout._figure(figure, 'found', 'coalesce(sum(' ~ column.exact ~ '), 0)', detail.render(), type=type),
            tieout._figure(figure, 'expected', 'coalesce(sum(' ~ tieout._identifier(column.name) ~ '), 0)', groups,
                type=type),
        ]) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}
