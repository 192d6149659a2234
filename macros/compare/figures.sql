{# The figures of `conservation` on a comparison's summary. #}
{% macro _comparison_figures(summary, check, outputs) %}
    {% set spec = tieout._spec_of_check(check) %}
    {{ return(spec and tieout._summary_figures(spec, summary, tieout._columns_of(summary) if spec.totals else [],
        outputs)) }}
{% endmacro %}


{# Of the summary's `columns`, those that keep currencies apart are needed. #}
{% macro _summary_figures(spec, summary, columns, outputs=[]) %}
    {% set currencies, exports = [], {} %}
    {% for column in tieout._currency_columns(spec.by, spec.totals) %}
        {% do currencies.append({'name': column.name, 'column': column}) %}
    {% endfor %}
    {% for split in tieout._possible_splits(spec) if tieout._find_column(columns, split.name) %}
        {% do currencies.append(split) %}
    {% endfor %}
    {% set spec = dict(spec, summary=summary, currencies=currencies) %}

    {# A check has one receipt for the exports that it reads itself. #}
    {% for side in ('left', 'right') if 'sql' in spec[side] and spec[side].id in graph.sources
        and tieout._export_options(graph.sources[spec[side].id]) %}
        {% do exports.update({spec[side].id: side}) %}
    {% endfor %}
    {% set figures = tieout._reader_figures(spec.compared_node, 'the exports',
        tieout._rows_where('side in (' ~ tieout._literals(exports.values()) ~ ')'), summary) if exports else [] %}

    {% for side, kind in [('left', 'found'), ('right', 'expected')] %}
        {% set input = tieout._recorded_relation(spec[side].record, spec.compared).render() %}
        {% do figures.extend(tieout._recount(spec, side, 'input', spec[side].name, input)
            + tieout._input_figures(spec[side].record, side, summary)) %}
        {% for outcome in ('matched', 'different', 'failed_check') %}
            {% do figures.append(tieout._figure('rows ' ~ outcome ~ ' on the left against the right', kind,
                tieout._rows_where("side = '" ~ side ~ "' and outcome = '" ~ outcome ~ "'"), summary)) %}
        {% endfor %}
    {% endfor %}

    {% for output in tieout._outputs_of(spec.compared_node, outputs,
        ['left_only', 'right_only', 'set_aside', 'field_diffs']) %}
        {% for side in ('left', 'right') if output.kind in (side ~ '_only', 'set_aside') %}
            {% do figures.extend(tieout._recount(spec, side, output.kind, output.name, output.relation)) %}
        {% endfor %}
        {% do figures.extend(tieout._field_figures(spec, output.name, output.relation))
            if output.kind == 'field_diffs' %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# One side's rows and totals in an input or output, against the part of the summary that should describe them. #}
{% macro _recount(spec, side, kind, name, relation) %}
    {% set is_input, is_merged = kind == 'input', kind == 'set_aside' %}
    {% set label = side ~ (' input ' if is_input else ' output ') ~ name %}
    {% set condition = "_side = '" ~ side ~ "'" if is_merged else 'true' %}
    {% set part = "side = '" ~ side ~ "' and " ~ ('true' if is_input
        else 'outcome in ' ~ tieout._set_aside_outcomes() if is_merged else "outcome = '" ~ kind ~ "'") %}
    {% set figures = tieout._counted_twice(label ~ ': rows', ['count(*)', relation, condition],
        [tieout._rows_where(part), spec.summary]) %}
    {% set found, expected = [], [] %}
    {% for split in spec.currencies if (split.column or split.total)[side] %}
        {% set cell = split.column
            and (tieout._identifier(split.name) if is_merged else tieout._value(split.column, side)) %}
        {% set currency = tieout._split_value(split, side, cell,
            '_detail' if '_detail' in spec[side].own else tieout._null_text()) %}
        {% do found.append(tieout._when(tieout._has_cells_in_place('_reason'), currency)
            if cell and is_input and spec.has_secrets and '_reason' in spec[side].own else currency) %}
        {% do expected.append(tieout._exact_text(tieout._to_text(tieout._identifier(split.name)))) %}
    {% endfor %}
    {# Only an input still has its signs. set_aside blanks misplaced cells where one may be sensitive, and shows mixed
       types as text. #}
    {% for column in spec.totals if (is_input or not spec.currencies | selectattr('total') | list)
        and not (is_merged and (spec.has_secrets or column.type.family == 'text')) %}
        {% set type = column[side].type %}
        {% set amount = tieout._cast(tieout._identifier(column.name), type) if is_merged
            else tieout._value(column, side) %}
        {% do figures.append(tieout._total_figure(label ~ ': total of ' ~ column.name, column.total_type, {
            'found': (tieout._addable(amount, type), relation, condition, found),
            'expected': (tieout._identifier('total_' ~ column.name), spec.summary, part, expected),
        })) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# A total counted twice, as one figure for each currency. A currency that one count lacks is 0 there. #}
{% macro _total_figure(label, type, counts) -%}
    select {{ tieout._literal(label) }} || coalesce(' in ' || currency, '') as figure, kind,
        {{ tieout._amount_text('coalesce(sum(case when counted = kind then total end), 0)', type) }} as amount
    from (
    {%- for kind, (amount, relation, condition, currencies) in counts.items() %}
        select '{{ kind }}' as counted, {{ tieout._currency_label(currencies) }} as currency,
            cast(sum({{ amount }}) as {{ tieout._type_sql(type) }}) as total
        from {{ relation }} where {{ condition }} group by 2{{ ' union all' if loop.first }}
    {%- endfor %}
    ) as counts
    cross join (select 'found' as kind union all select 'expected' as kind) as kinds
    group by currency, kind
{%- endmacro %}


{% macro _field_figures(spec, name, output) %}
    {% set keys = tieout._identifiers(tieout._names_of(spec.key)) | join(', ') or 'field' %}
    {{ return(tieout._counted_twice(name ~ ': differing fields', ['count(*)', output],
            [tieout._in_runs(tieout._difference_counts(spec), ' + ') or 'count(*) * 0', spec.compared])
        + tieout._counted_twice(name ~ ': differing rows',
            ['count(*)', '(select distinct ' ~ keys ~ ' from ' ~ output ~ ') as differing_keys'],
            [tieout._rows_where("side = 'left' and outcome = 'different'"), spec.summary])) }}
{% endmacro %}


{# What the macro that made an input can vouch for, beyond its rows. #}
{% macro _input_figures(record, side, summary) %}
    {% set node, label = graph.nodes.get(record.id), side ~ ' input ' ~ record.name %}
    {{ return([] if 'sql' in record
        else tieout._rollup_figures(node, label) if tieout._meta_of(node).get('kind') == 'rollup'
        else tieout._reader_figures(node, label, tieout._rows_where("side = '" ~ side ~ "'"), summary)) }}
{% endmacro %}


{# What the reader counted when a model was built, against `rows` in `relation`, and whether its files still hold
   those bytes. A model that no longer reads an export may have left its last receipt behind. #}
{% macro _reader_figures(node, label, rows, relation) %}
    {% set receipt = node and tieout._reads_export(node) and tieout._receipt(tieout._relation_of(node)) %}
    {% do return([]) if not receipt %}
    {% set added = tieout._value_of('select count(*) from ' ~ tieout._relation_of(node) ~ ' where _is_added')
        if tieout._meta_of(node).get('adds_rows') else 0 %}
    {{ return(tieout._counted_twice(label ~ ': records that the reader counted', [receipt.rows + added | int],
        [rows, relation])
        + tieout._must_be(0, label ~ ': files changed since they were read', receipt.changed_files)) }}
{% endmacro %}
