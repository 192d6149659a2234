{# The figures of `conservation` on a match's summary: rows, and money in each currency. #}
{% macro _match_figures(summary, node, outputs) %}
    {% set matched = tieout._relation_of(node) %}
    {% set record = tieout._match_record(matched, node) %}
    {% if record is none %}
        {{ return(none) }}
    {% endif %}
    {% set total, figures = tieout._identifier('total_' ~ record.amount.name), [] %}
    {% set published = tieout._outputs_of(node, outputs, ['matches', 'open_items', 'write_offs', 'roll_forward']) %}
    {% set unread = record.carried and '(' ~ tieout._unread_rows(record, matched) ~ ') as unread' %}
    {# By kind of table: how to count its rows, their amount, and which of the summary's those are. #}
    {% set counting = {
        'input': ('count(*)', 'amount', 'true'),
        'matches': ('count(*)', 'amount', "outcome = 'matched'"),
        'open_items': ('count(*)', 'amount', "outcome not in ('matched', 'dropped', 'not_checked')"),
        'roll_forward': ('sum(opening_rows + new_rows - cleared_rows)', tieout._less(record,
            tieout._less(record, 'opening_amount', '-new_amount'), 'cleared_amount'), "outcome = 'open'"),
    } %}
    {% for side in ('left', 'right') %}
        {% set own = "side = '" ~ side ~ "'" %}
        {% set input -%}
            (select '{{ side }}' as side, {{ tieout._match_currency(record.currency, side) }} as currency,
                {{ tieout._money(record, record.amount, side) }} as amount
            from {{ tieout._recorded_relation(record[side], matched).render() }}
            {{- ' union all select side, currency, amount from ' ~ unread if unread }}) as input_rows
        {%- endset %}
        {% for table in [{'kind': 'input', 'name': record[side].name, 'relation': input}] + published
            if table.kind in counting %}
            {% set label = side ~ (' input ' if loop.first else ' output ') ~ table.name %}
            {% set rows, amount, outcomes = counting[table.kind] %}
            {% set counted = own ~ ' and ' ~ outcomes %}
            {% do figures.extend([
                tieout._figure(label ~ ': rows', 'found', 'coalesce(' ~ rows ~ ', 0)', table.relation, own),
                tieout._figure(label ~ ': rows', 'expected', tieout._rows_where(counted), summary),
                tieout._money_figures(record, label, (amount, table.relation, own), (total, summary, counted)),
            ]) %}
        {% endfor %}
        {% do figures.extend(tieout._input_figures(record[side], side, summary if not unread
            else '(select side, row_count from {} union all select side, -1 from {}) as own_rows'.format(summary,
                unread))) %}
    {% endfor %}
    {% for output in published if output.kind == 'write_offs' %}
        {% do figures.append(tieout._money_figures(record, 'output ' ~ output.name, ('amount', output.relation, 'true'),
            ("case when side = 'left' then -{0} else {0} end".format(total), summary, "outcome = 'matched'"))) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# Each count is an amount, its relation and its condition. #}
{% macro _money_figures(record, label, found, expected) %}
    {{ return(tieout._total_figure(label ~ ': total', record.total_type,
        {'found': found + (['currency'],), 'expected': expected + (['currency'],)})) }}
{% endmacro %}
