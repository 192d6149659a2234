{% macro _match_summary(matched) %}
    {%- set record = tieout._match_record(matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}

select
    {{ tieout._list(['_side as side', '_outcome as outcome', '_reason as reason'] + record.by_items, 1) }},
    _currency as currency,
    count(*) as row_count,
    {{ tieout._cast('coalesce(sum(_amount), 0)', record.total_type) }} as {{ tieout._identifier('total_'
        ~ record.amount.name) }}
from {{ matched }}
where _side is not null
group by {{ (['_side', '_outcome', '_reason', '_currency'] + record.by_aliases) | join(', ') }}
{%- endmacro %}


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
    {% for side in ('left', 'right') %}
        {% set input = dict(record[side], relation=tieout._recorded_relation(record[side], matched)) %}
        {% set own = "side = '" ~ side ~ "'" %}
        {% set currency = 'upper(' ~ tieout._shared_value(record.currency[side], tieout._type('text')) ~ ')'
            if record.currency else none %}
        {% set rows = '(select ' ~ (currency or tieout._null_text()) ~ ' as currency, '
            ~ tieout._money(record, record.amount, side) ~ ' as amount from ' ~ input.relation.render()
            ~ (' union all select currency, amount from ' ~ unread ~ ' where ' ~ own if unread else '')
            ~ ') as input_rows' %}
        {% set parts = [('input ' ~ input.name, rows, 'true', 'currency', 'count(*)', 'amount', 'true')] %}
        {% for output in published if output.kind != 'write_offs' %}
            {% set rows, amount, outcomes = {
                'matches': ('count(*)', 'amount', "outcome = 'matched'"),
                'open_items': ('count(*)', 'amount', "outcome not in ('matched', 'dropped', 'not_checked')"),
                'roll_forward': ('sum(opening_rows + new_rows - cleared_rows)', tieout._less(record,
                    tieout._less(record, 'opening_amount', '-new_amount'), 'cleared_amount'), "outcome = 'open'"),
            }[output.kind] %}
            {% do parts.append(('output ' ~ output.name, output.relation, own, 'currency', rows, amount, outcomes)) %}
        {% endfor %}
        {% for label, relation, condition, currency, rows, amount, outcomes in parts %}
            {% do figures.extend([
                tieout._figure(side ~ ' ' ~ label ~ ': rows', 'found', 'coalesce(' ~ rows ~ ', 0)',
                    relation, condition),
                tieout._figure(side ~ ' ' ~ label ~ ': rows', 'expected', tieout._rows_where(own ~ ' and ' ~ outcomes),
                    summary),
            ]) %}
            {% do figures.extend(tieout._money_figures(record, side ~ ' ' ~ label,
                (relation, condition, currency, amount), (summary, own ~ ' and ' ~ outcomes, 'currency', total))) %}
        {% endfor %}
        {% do figures.extend(tieout._input_figures(record[side], side, summary if not unread
            else '(select side, row_count from ' ~ summary ~ ' union all select side, -1 from ' ~ unread
                ~ ') as own_rows')) %}
    {% endfor %}
    {% set signed = "case when side = 'left' then -" ~ total ~ ' else ' ~ total ~ ' end' %}
    {% for output in published if output.kind == 'write_offs' %}
        {% do figures.extend(tieout._money_figures(record, 'output ' ~ output.name,
            (output.relation, 'true', 'currency', 'amount'), (summary, "outcome = 'matched'", 'currency', signed))) %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# Each currency is a figure of its own. Both tables give it a nought, so that one which only one of them has shows. #}
{% macro _money_figures(record, label, found, expected) %}
    {% set rows = [] %}
    {% for relation, condition, currency, amount in (found, expected) %}
        {% do rows.append("select coalesce(" ~ (currency or 'null') ~ ", 'no currency') as currency, "
            ~ loop.index ~ ' as part, ' ~ tieout._cast(amount, record.total_type) ~ ' as amount from '
            ~ relation ~ ' where ' ~ condition) %}
    {% endfor %}
    {% set figures = [] %}
    {% for kind in ('found', 'expected') %}
        {% set total = tieout._cast('coalesce(sum(' ~ tieout._when('part = ' ~ loop.index, 'amount') ~ '), 0)',
            record.total_type) %}
        {% do figures.append('select ' ~ tieout._literal(label ~ ': total in ') ~ " || currency as figure, '" ~ kind
            ~ "' as kind, "
            ~ tieout._cast(total, 'text') ~ ' as amount from (' ~ rows | join(' union all ')
            ~ ') as amounts group by currency') %}
    {% endfor %}
    {{ return(figures) }}
{% endmacro %}


{# A match's counts and findings. What is not yet due is open, but no discrepancy. #}
{% macro _match_results(matched, node) %}
    {% set counts, reasons = {'left': {}, 'right': {}}, {'left': {}, 'right': {}} %}
    {% set tally = {'checked': 0, 'open': 0, 'not_due': 0} %}
    {% for side, outcome, reason, rows in run_query('select _side, _outcome, _reason, count(*) from ' ~ matched
        ~ ' where _side is not null group by 1, 2, 3 order by 1, 2, 3').rows %}
        {% do tieout._count(counts[side], outcome, rows) %}
        {% if reason is not none %}
            {% do tieout._count(reasons[side], tieout._code(reason, reasons[side]) if outcome in ('dropped', 'rejected')
                else reason, rows) %}
        {% endif %}
        {% if outcome not in ('dropped', 'not_checked') %}
            {% do tieout._count(tally, 'checked', rows) %}
            {% do tieout._count(tally, 'not_due' if reason == 'not_yet_due' else 'open', rows)
                if outcome != 'matched' %}
        {% endif %}
    {% endfor %}
    {% do tieout._say_unapplied(matched, node) %}
    {% set record = tieout._match_record(matched, node) %}
    {% set changes = tieout._changes_to_closed_month(record, matched) if record.carried else [] %}
    {{ return([{
        'findings': tieout._finding('rows', tally.open) + tieout._findings_of('closed_month', changes),
        'rows_checked': tally.checked, 'discrepancies': tally.open, 'rows_not_due': tally.not_due,
        'counts': counts, 'reasons': reasons, 'as_of': record.as_of,
    }]) }}
{% endmacro %}
