{% macro _match_summary(matched) %}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
select
    {{ tieout._list(['_side as side', '_outcome as outcome', '_reason as reason'] + record.by_items, 1) }},
    _currency as currency,
    count(*) as row_count,
    {{ tieout._aliased(tieout._cast('coalesce(sum(_amount), 0)', record.total_type), 'total_' ~ record.amount.name) }}
from {{ matched }}
where _side is not null
group by {{ (['_side', '_outcome', '_reason', '_currency'] + record.by_aliases) | join(', ') }}
    {%- endcall -%}
{% endmacro %}


{# A match's counts and findings, for the run log. What is not yet due is open, but no discrepancy. #}
{% macro _match_results(matched, node) %}
    {% set counts, reasons = {'left': {}, 'right': {}}, {'left': {}, 'right': {}} %}
    {% set tally = {'matched': 0, 'open': 0, 'not_due': 0} %}
    {% for side, outcome, reason, rows in run_query('select _side, _outcome, _reason, count(*) from ' ~ matched
        ~ ' where _side is not null group by 1, 2, 3 order by 1, 2, 3').rows %}
        {% do tieout._count(counts[side], outcome, rows) %}
        {% if reason is not none %}
            {% do tieout._count(reasons[side],
                tieout._code(reason, reasons[side]) if outcome in ('dropped', 'rejected') else reason, rows) %}
        {% endif %}
        {% if outcome not in ('dropped', 'not_checked') %}
            {% do tieout._count(tally,
                outcome if outcome == 'matched' else 'not_due' if reason == 'not_yet_due' else 'open', rows) %}
        {% endif %}
    {% endfor %}
    {% set record = tieout._match_record(matched, node) %}
    {% for sentence in (tieout._unapplied_decisions(record, matched) if record.decisions else []) %}
        {% do tieout._say(record.name ~ ': ' ~ sentence) %}
    {% endfor %}
    {% set changes = tieout._changes_to_closed_month(record, matched) if record.carried else [] %}
    {{ return([{
        'findings': tieout._finding('rows', tally.open) + tieout._findings_of('closed_month', changes),
        'rows_checked': tally.values() | sum, 'discrepancies': tally.open, 'rows_not_due': tally.not_due,
        'counts': counts, 'reasons': reasons, 'as_of': record.as_of,
    }]) }}
{% endmacro %}
