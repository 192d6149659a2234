{# What the compared table stores: exceptions whole, and matches as counts and totals.

   A match's values are blanked and an exception gets an id of its own, so that one `group by`
   does both. Reading the join twice instead would hold every matched row in memory. A match keeps
   its currency, so that no stored total mixes two. #}

{% macro _evidence(spec) %}
    {%- set items = [tieout._when('_is_exception', tieout._unique_id()) ~ ' as _exception_id'] -%}
    {%- for column in tieout._evidence_columns(spec) + tieout._amount_columns(spec) -%}
        {%- do items.append(column.sql if column.sql == column.name else column.sql ~ ' as ' ~ column.name) -%}
    {%- endfor -%}
evidence as (
    select
        {{ tieout._list(items) }}
    from verdicts
)
{%- endmacro %}


{# The last row records the options, the batch and the inputs, which dbt's graph cannot tell apart as left and right. #}
{% macro _tally(spec) %}
    {%- set kept = tieout._evidence_columns(spec) | map(attribute='name') | list -%}
    {%- set sums = [] -%}
    {%- for amount in tieout._amount_columns(spec) -%}
        {%- do sums.append(tieout._cast('sum(' ~ amount.name ~ ')', amount.type) ~ ' as ' ~ amount.name) -%}
    {%- endfor -%}
    {%- set blanks = kept + tieout._amount_columns(spec) | map(attribute='name') | list -%}
select
    {{ tieout._list([tieout._null_text() ~ ' as _inputs', 'count(*) as _row_count'] + kept + sums, 1) }}
from evidence
group by
    {{ tieout._list(['_exception_id'] + kept, 1) }}

union all
{% for side in ('left', 'right') if spec.batch.slice %}
{{ tieout._skipped_tally(spec, side) }}

union all
{% endfor %}
select
    {{ tieout._literal(tojson({'left': spec.left.record, 'right': spec.right.record, 'options': spec.options,
        'batch': spec.batch, 'currency_warnings': spec.currency_warnings, 'schema': tieout._schema_record(spec)}))
        }} {{ tieout._of_this_batch() }} as _inputs,
    0 as _row_count,
    {{ tieout._list(tieout._each('null as @', blanks), 1) }}
{%- endmacro %}


{# A column that `splits` a side keeps its value in that side's rows that are only counted. #}
{% macro _evidence_columns(spec) %}
    {% set columns = [] %}
    {% set currencies = tieout._currency_columns(spec.columns, spec.totals) | reject('in', spec.by)
        | map(attribute='name') | list %}
    {% set has_secrets = spec.columns | selectattr('sensitive') | list %}
    {% for side in ('left', 'right') %}
        {% set outcome = '_' ~ side ~ '_outcome' %}
        {% set reason = '_' ~ side ~ '_early_reason' %}
        {# In a line with the wrong number of cells, a sensitive value may sit in any column. #}
        {% set in_place = 'coalesce(' ~ reason ~ ", '') not in (" ~ tieout._literals(tieout._line_faults()) ~ ')'
            if has_secrets else none %}
        {% do columns.extend([
            {'name': outcome, 'splits': side, 'sql': outcome},
            {'name': '_' ~ side ~ '_reason', 'splits': side, 'sql': tieout._case([
                (outcome ~ " in ('dropped', 'rejected', 'not_checked')", reason),
                (outcome ~ " = 'failed_check'", '_failed_check'),
                (outcome ~ " = 'matched' and _took_tolerance", "'within_tolerance'"),
            ])},
            {'name': '_' ~ side ~ '_detail', 'splits': side,
                'sql': tieout._masked_detail(spec, '_' ~ side ~ '_early_detail')},
        ]) %}
        {% for column in tieout._row_columns(spec, side) %}
            {% set stored = tieout._stored(column, side) %}
            {% set value = tieout._when(stored ~ ' is not null', "'***'") if column.sensitive
                else tieout._groupable(stored, column[side].type) %}
            {% set value = tieout._cast(value, 'text') if column.name == '_file' else value %}
            {% set shown = '_is_exception and ' ~ in_place if in_place and not column.own else '_is_exception' %}
            {% set shown = in_place if column.name in currencies else shown %}
            {% do columns.append({'name': stored, 'splits': side if column.name in currencies else none,
                'sql': tieout._when(shown, value) if shown else value}) %}
        {% endfor %}
        {% for column in spec.by %}
            {# Values that count as equal fall in one group. JSON is grouped as it is written. #}
            {% set group = tieout._cast(tieout._stored(column, side), 'text') if column.type.family == 'json'
                else tieout._comparable(column, side, tieout._stored(column, side)) %}
            {% do columns.append({'name': tieout._stored(column, side ~ '_by'), 'splits': side,
                'sql': tieout._when(in_place, group) if in_place else group}) %}
        {% endfor %}
    {% endfor %}
    {# A masked field cannot be compared again below, so its verdict is kept, as a pattern. #}
    {% for field in spec.fields if field.sensitive and spec.key %}
        {% set patterns = tieout._text_patterns(tieout._stored_text(field, 'left'),
            tieout._stored_text(field, 'right')) %}
        {% set agrees = "(_left_outcome is distinct from 'different') or not (" ~ tieout._differs(field) ~ ')' %}
        {% do columns.append({'name': tieout._stored(field, 'pattern'),
            'sql': tieout._case([(agrees, 'null')] + patterns, "'other'")}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _amount_columns(spec) %}
    {% set columns = [] %}
    {% for side in ('left', 'right') %}
        {% for column in spec.totals %}
            {% do columns.append({
                'name': tieout._stored(column, side ~ '_total'),
                'sql': tieout._addable(tieout._stored(column, side), column[side].type),
                'type': column.total_type,
                'side': side,
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A sum of floats depends on the order of the rows, and on Spark one of bigints wraps round. #}
{% macro _addable(value, type) %}
    {% if type.family == 'float' %}
        {{ return(tieout._as_decimal(value, type, 34, 10)) }}
    {% endif %}
    {{ return(tieout._cast(value, tieout._decimal(19, 0)) if type.name == 'bigint' else value) }}
{% endmacro %}


{# A detail starts with the name of its column and quotes raw text. Any other may quote a whole line. #}
{% macro _masked_detail(spec, detail) %}
    {% if not spec.columns | selectattr('sensitive') | list %}
        {{ return(detail) }}
    {% endif %}
    {% set notes, detail = tieout._only_currency_notes(detail), tieout._without_currency_notes(detail) %}
    {% set branches = [(detail ~ ' is null', 'null')] %}
    {% for column in spec.columns | rejectattr('own') | sort(attribute='sensitive', reverse=true) %}
        {% set label = column.name ~ ': ' %}
        {% set is_about = 'lower(substr(' ~ detail ~ ', 1, ' ~ label | length ~ ')) = lower('
            ~ tieout._literal(label) ~ ')' %}
        {% do branches.append((is_about, tieout._literal(label ~ '***') if column.sensitive else detail)) %}
    {% endfor %}
    {{ return(tieout._joined_detail([tieout._case(branches, "'***'"), notes])) }}
{% endmacro %}


{# A column's name in the compared table, such as "left__amount". #}
{% macro _stored(column, role, alias=none) %}
    {{ return((alias ~ '.' if alias else '') ~ tieout._identifier(role ~ '__' ~ column.name)) }}
{% endmacro %}


{% macro _stored_text(column, side, alias=none) %}
    {{ return(tieout._as_text(tieout._aligned(column, side, tieout._stored(column, side, alias)),
        column[side].aligned_type)) }}
{% endmacro %}
