{# The figures of `conservation` on a summary. #}
{% macro _comparison_figures(summary, check, outputs) %}
    {% set spec = tieout._tested_spec('conservation', summary, {}, []) %}
    {% if spec is none %}
        {{ return(none) }}
    {% endif %}
    {% set columns = tieout._columns_of(summary) if spec.totals else [] %}
    {{ return(tieout._summary_figures(spec, summary, columns, outputs)) }}
{% endmacro %}


{# Of the summary's `columns`, those that keep currencies apart are needed. #}
{% macro _summary_figures(spec, summary, columns, outputs=[]) %}
    {% set spec = dict(spec, currencies=tieout._summary_currencies(spec, columns)) %}
    {% set figures = tieout._inline_reader_figures({'left': spec.left.record, 'right': spec.right.record},
        spec.compared_node, summary) %}
    {% for side in ('left', 'right') %}
        {% set input = dict(spec[side], relation=tieout._recorded_relation(spec[side].record, spec.compared)) %}
        {% do figures.extend(tieout._recount(spec, side, 'input ' ~ input.name, input.relation.render(),
            'true', summary, 'true', is_input=true)) %}
        {% do figures.extend(tieout._input_figures(input.record, side, summary)) %}
        {% for outcome in ('matched', 'different', 'failed_check') %}
            {% do figures.append(tieout._figure(
                'rows ' ~ outcome ~ ' on the left against the right', 'found' if side == 'left' else 'expected',
                tieout._rows_where("side = '" ~ side ~ "' and outcome = '" ~ outcome ~ "'"), summary
            )) %}
        {% endfor %}
    {% endfor %}
    {% for output in tieout._outputs_of(spec.compared_node, outputs,
        ['left_only', 'right_only', 'set_aside', 'field_diffs']) %}
        {% do figures.extend(tieout._output_figures(spec, output.relation, output.name, output.kind, summary)) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# The summary's columns that hold a currency, as splits. #}
{% macro _summary_currencies(spec, columns) %}
    {% set splits = [] %}
    {% for column in tieout._currency_columns(spec.by, spec.totals) %}
        {% do splits.append({'name': column.name, 'column': column, 'total': none}) %}
    {% endfor %}
    {% for split in tieout._possible_splits(spec) if tieout._find_column(columns, split.name) %}
        {% do splits.append(split) %}
    {% endfor %}
    {{ return(splits) }}
{% endmacro %}


{# A table's rows and totals, against the part of the summary that should describe them. #}
{% macro _recount(spec, side, label, relation, condition, summary, outcomes, is_input=false, is_merged=false) %}
    {% set part = "side = '" ~ side ~ "' and " ~ outcomes %}
    {% set label = side ~ ' ' ~ label %}
    {% set figures = [
        tieout._figure(label ~ ': rows', 'found', 'count(*)', relation, condition),
        tieout._figure(label ~ ': rows', 'expected', tieout._rows_where(part), summary),
    ] %}
    {% set has_secrets = spec.columns | selectattr('sensitive') | list %}
    {% set found, expected = [], [] %}
    {% for split in spec.currencies if (split.column or split.total)[side] %}
        {% set value = split.column
            and (tieout._identifier(split.name) if is_merged else tieout._value(split.column, side)) %}
        {% set value = tieout._split_value(split, side, value, '_detail' if '_detail' in spec[side].own
            else tieout._null_text()) %}
        {% set in_place = "coalesce(_reason, '') not in (" ~ tieout._literals(tieout._line_faults()) ~ ')' %}
        {% do found.append(tieout._when(in_place, value)
            if split.column and is_input and has_secrets and '_reason' in spec[side].own else value) %}
        {% do expected.append(tieout._exact(tieout._cast(tieout._identifier(split.name), 'text'),
            tieout._type('text'))) %}
    {% endfor %}
    {# Only an input still has its signs. set_aside blanks misplaced cells where one may be sensitive, and shows mixed
       types as text. #}
    {% for column in spec.totals if (is_input or not spec.currencies | selectattr('total') | list)
        and not (is_merged and (has_secrets or column.type.family == 'text')) %}
        {% set value = tieout._identifier(column.name) if is_merged else tieout._value(column, side) %}
        {% set addable = tieout._addable(tieout._cast(value, column[side].type) if is_merged
            else value, column[side].type) %}
        {% do figures.append(tieout._total_figure(label ~ ': total of ' ~ column.name, column.total_type,
            {'amount': addable, 'currency': tieout._currency_label(found), 'rows': relation ~ ' where ' ~ condition},
            {'amount': tieout._identifier('total_' ~ column.name), 'currency': tieout._currency_label(expected),
                'rows': summary ~ ' where ' ~ part})) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# A total counted twice, as one figure for each currency. A currency that one count lacks is 0 there. #}
{% macro _total_figure(label, type, found, expected) %}
    {% set counts = [] %}
    {% for kind, count in [('found', found), ('expected', expected)] %}
        {% do counts.append("select '" ~ kind ~ "' as counted, " ~ count.currency ~ ' as currency, '
            ~ tieout._cast('sum(' ~ count.amount ~ ')', type) ~ ' as total from ' ~ count.rows ~ ' group by 2') %}
    {% endfor %}
    {% set amount = tieout._cast(tieout._cast('coalesce(sum(case when counted = kind then total end), 0)', type),
        'text') %}
    {% set amount = tieout._without_trailing_zeros(amount) if type.scale is none else amount %}
    {{ return('select ' ~ tieout._literal(label) ~ " || coalesce(' in ' || currency, '') as figure, kind, "
        ~ amount ~ ' as amount from (' ~ counts | join(' union all ') ~ ') as counts' ~
        " cross join (select 'found' as kind union all select 'expected' as kind) as kinds group by currency, kind") }}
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
    {% if not receipt %}
        {{ return([]) }}
    {% endif %}
    {% set added = tieout._value_of('select count(*) from ' ~ tieout._relation_of(node) ~ ' where _is_added')
        if tieout._meta_of(node).get('adds_rows') else 0 %}
    {{ return([
        tieout._figure(label ~ ': records that the reader counted', 'found', receipt.rows + added | int),
        tieout._figure(label ~ ': records that the reader counted', 'expected', rows, relation),
    ] + tieout._must_be(0, label ~ ': files changed since they were read', receipt.changed_files)) }}
{% endmacro %}


{# A check has one receipt for the exports that it reads itself. #}
{% macro _inline_reader_figures(records, check, summary) %}
    {% set sides = {} %}
    {% for side in ('left', 'right') if 'sql' in records[side] and records[side].id in graph.sources
        and tieout._export_options(graph.sources[records[side].id]) %}
        {% do sides.update({records[side].id: side}) %}
    {% endfor %}
    {{ return(tieout._reader_figures(check, 'the exports',
        tieout._rows_where('side in (' ~ tieout._literals(sides.values()) ~ ')'), summary) if sides else []) }}
{% endmacro %}


{% macro _output_figures(spec, output, name, kind, summary) %}
    {% set figures = [] %}
    {% if kind == 'field_diffs' %}
        {% set flags = [] %}
        {% for field in spec.fields if spec.key %}
            {% do flags.append(tieout._is_difference(field)) %}
        {% endfor %}
        {% set label = name ~ ': differing fields' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)', output)) %}
        {% do figures.append(tieout._figure(label, 'expected',
            tieout._in_runs(tieout._each('count(case when @ then 1 end)', flags), ' + ') or 'count(*) * 0',
            spec.compared)) %}
        {% set keys = tieout._identifiers(spec.key | map(attribute='name')) %}
        {% set label = name ~ ': differing rows' %}
        {% do figures.append(tieout._figure(label, 'found', 'count(*)',
            '(select distinct ' ~ (keys | join(', ') or 'field') ~ ' from ' ~ output ~ ') as differing_keys')) %}
        {% do figures.append(tieout._figure(label, 'expected',
            tieout._rows_where("side = 'left' and outcome = 'different'"), summary)) %}
    {% elif kind == 'set_aside' %}
        {% for side in ('left', 'right') %}
            {% set outcomes = 'outcome in (' ~ tieout._literals(tieout._set_aside_outcomes()) ~ ')' %}
            {% do figures.extend(tieout._recount(spec, side, 'output ' ~ name, output, "_side = '" ~ side ~ "'",
                summary, outcomes, is_merged=true)) %}
        {% endfor %}
    {% else %}
        {% do figures.extend(tieout._recount(spec, kind.split('_')[0], 'output ' ~ name, output, 'true', summary,
            "outcome = '" ~ kind ~ "'")) %}
    {% endif %}
    {{ return(figures) }}
{% endmacro %}
