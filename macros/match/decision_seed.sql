{# The seed in which people decide what no rule could. #}

{% macro _decision_seed(seed, name) %}
    {% set found = tieout._decisions('decisions', seed, name, ['action', 'left_id', 'left_amount',
        'right_id', 'right_amount', 'reason', 'prepared_by', 'approved_by', 'decided_on'],
        ['decision', 'left_fingerprint', 'right_fingerprint', 'as_of']) %}
    {% for name in ('decision', 'left_id', 'right_id', 'reason', 'prepared_by', 'approved_by') if found %}
        {% do found.texts.update({name: tieout._as_before_seed(found.texts[name], found.columns)}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The same, checked; none if it has no row for this model. #}
{% macro _match_decisions(spec, seed) %}
    {% set decisions = tieout._decision_seed(seed, tieout._name_of(model)) %}
    {% if not decisions or not decisions.rows %}
        {{ return(none) }}
    {% endif %}
    {% for row in decisions.rows %}
        {% set place = seed.identifier ~ ', in the row for ' ~ (row.left_id or row.right_id) ~ ', ' %}
        {% do tieout._expect(row.action in ('manual_match', 'write_off', 'unmatch', 'not_a_match'), place ~ 'action',
            row.action, 'manual_match, write_off, unmatch or not_a_match') %}
        {% do tieout._expect(row.left_id or row.right_id, place ~ 'left_id', none, 'given, unless right_id is') %}
        {% do tieout._moment(place ~ 'decided_on', row.decided_on) %}
        {% do tieout._moment(place ~ 'as_of', row.as_of) if row.as_of %}
        {% for side in ('left', 'right') if row[side ~ '_id'] %}
            {% do tieout._expect(modules.re.fullmatch('-?\\d+(\\.\\d+)?', row[side ~ '_amount'] or ''),
                place ~ side ~ '_amount', row[side ~ '_amount'], "the row's amount, by which a later change shows") %}
        {% endfor %}
    {% endfor %}
    {% do tieout._check_spelling(decisions, ['left_id', 'right_id'] if spec.id_type.family == 'text' else []) %}
    {{ return(decisions) }}
{% endmacro %}


{# Ends in the CTE `dated_rows`, with one row for each decision and row that it names. A line that names no month counts
   from its own day. A bank's month is reviewed after its end, so there it has none, unless the month was signed without
   it, or an earlier `tieout decide` wrote the month's end for its day. #}
{% macro _named_rows(record, decisions) %}
    {%- set texts = decisions.texts -%}
    {%- set line = tieout._one_text([texts.action, texts.left_id, texts.right_id]) -%}
named_rows as (
    {%- for side in ('left', 'right') %}
    select
        coalesce({{ texts.decision }}, {{ line }}) as _decision,
        {{ texts.decision }} as _label,
        {{ texts.action }} as _action,
        '{{ side }}' as _side,
        {{ tieout._exact_text(texts[side ~ '_id']) }} as _named_id,
        {{ texts[side ~ '_amount'] }} as _named_amount,
        {{ texts[side ~ '_fingerprint'] }} as _named_fingerprint,
        nullif(trim({{ texts.reason }}), '') as _why,
        nullif(trim({{ texts.prepared_by }}), '') as _prepared_by,
        nullif(trim({{ texts.approved_by }}), '') as _approved_by,
        cast(substr({{ texts.decided_on }}, 1, 10) as date) as _decided_on,
        cast(substr({{ texts.as_of }}, 1, 10) as date) as _made_for
    from {{ decisions.relation }}
    where {{ decisions.own }} and {{ texts[side ~ '_id'] }} is not null
    {{- '\n    union distinct' if loop.first }}
    {%- endfor %}
),

dated_rows as (
    select
        *,
        (_action in ('manual_match', 'write_off')) as _is_claim,
        coalesce(
            max(_made_for) over (partition by _decision),
            {%- if record.is_month %}
            max(case
                when {{ tieout._matches('_label', 's[0-9a-f]{15}') }} then _decided_on
                when _decided_on > {{ tieout._typed_literal(record.decided_by or none, 'date') }} then _decided_on
            end) over (partition by _decision)
            {%- else %}
            max(_decided_on) over (partition by _decision)
            {%- endif %}
        ) as _counts_from
    from named_rows
)
{%- endmacro %}
