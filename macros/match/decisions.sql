{% macro decisions(matched=none) %}
    {%- do tieout._configure('decisions') -%}
    {%- call(record) tieout._when_built(tieout._match_record, matched) -%}
{{ 'with ' ~ tieout._standing_decisions(record, matched) ~ '\n\n' if record.decisions -}}
select
    {%- for column, name in {'_label': 'decision', '_action': 'action', '_side': 'side', '_row_id': 'id',
        '_status': 'status', '_named_amount': 'decided_amount', '_amount': 'amount', '_why': 'reason',
        '_prepared_by': 'prepared_by', '_approved_by': 'approved_by', '_decided_on': 'decided_on'}.items() %}
        {%- set type = {'amount': record.amount_type, 'decided_on': 'date'}.get(name, 'text') %}
    {{ tieout._aliased(column if record.decisions else tieout._cast('null', type), name) }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ 'judged_decisions' if record.decisions else matched ~ '\nwhere false' }}
    {%- endcall -%}
{% endmacro %}


{# A sentence for each status of decisions that took no effect. #}
{% macro _unapplied_decisions(record, matched) %}
    {% set query %}
        with {{ tieout._standing_decisions(record, matched) }}
        select _status, count(distinct _decision) from judged_decisions
        where _status not in ('applied', 'closed_month') group by 1 order by 1
    {% endset %}
    {% set sentences = [] %}
    {% for status, count in run_query(query).rows %}
        {% do sentences.append('decisions that are not applied, as {}: {:,}'.format(status, count | int)) %}
    {% endfor %}
    {{ return(sentences) }}
{% endmacro %}


{# The seed, judged against the built table. #}
{% macro _standing_decisions(record, matched) %}
    {% set seed = tieout._decision_seed(tieout._recorded_relation(record.decisions, matched), record.name) %}
    {{ return(tieout._judged_decisions(record, seed, matched, "i._outcome in ('matched', 'open')", 'i._fingerprint')) }}
{% endmacro %}
