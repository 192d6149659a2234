{% macro decisions(matched=none) %}
    {%- set record = tieout._match_result('decisions', matched) -%}
    {%- if record is none -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- set columns = {'_label': 'decision', '_action': 'action', '_side': 'side', '_row_id': 'id',
        '_status': 'status', '_named_amount': 'decided_amount', '_amount': 'amount', '_why': 'reason',
        '_prepared_by': 'prepared_by', '_approved_by': 'approved_by', '_decided_on': 'decided_on'} -%}
    {%- set names = tieout._identifiers(columns.values()) -%}
    {%- if record.decisions -%}
with {{ tieout._standing_decisions(record, matched) }}

select
    {{ tieout._list(tieout._named(columns, names), 1) }}
from judged_decisions
    {%- else -%}
        {%- set blanks = [] -%}
        {%- for column in columns -%}
            {%- do blanks.append(tieout._cast('null', {'_amount': record.amount_type, '_decided_on': 'date'}.get(column,
                'text'))) -%}
        {%- endfor -%}
select
    {{ tieout._list(tieout._named(blanks, names), 1) }}
from {{ matched }}
where false
    {%- endif -%}
{% endmacro %}


{% macro _say_unapplied(matched, node) %}
    {% set record = tieout._match_record(matched, node) %}
    {% set query = record.decisions and 'with ' ~ tieout._standing_decisions(record, matched)
        ~ ' select _status, count(distinct _decision) from judged_decisions'
        ~ " where _status not in ('applied', 'closed_month') group by 1 order by 1" %}
    {% for status, count in (run_query(query).rows if query else []) %}
        {% do tieout._say(record.name ~ ': decisions that are not applied, as ' ~ status ~ ': ' ~ count | int) %}
    {% endfor %}
{% endmacro %}


{# The seed, judged against the built table. #}
{% macro _standing_decisions(record, matched) %}
    {% set seed = tieout._decision_seed(tieout._recorded_relation(record.decisions, matched), record.name) %}
    {{ return(tieout._judged_decisions(record, seed, matched, "i._outcome in ('matched', 'open')", 'i._fingerprint')) }}
{% endmacro %}
