{# What the compared table stores: exceptions whole, and matches as counts and totals.

   A match's values are blanked and an exception gets an id of its own, so that one `group by`
   does both. Reading the join twice instead would hold every matched row in memory. A match keeps
   its currency, so that no stored total mixes two. #}

{% macro _evidence(spec) -%}
evidence as (
    select
        case when _is_exception then {{ tieout._unique_id() }} end as _exception_id
    {%- for column in tieout._evidence_columns(spec) + tieout._amount_columns(spec) %},
        {{ column.sql }}{{ ' as ' ~ column.name if column.sql != column.name }}
    {%- endfor %}
    from verdicts
)
{%- endmacro %}


{# The last row records the options, the batch and the inputs, which dbt's graph cannot tell apart as left and right. #}
{% macro _tally(spec) %}
    {%- set columns, amounts = tieout._evidence_columns(spec), tieout._amount_columns(spec) -%}
    {%- set kept = tieout._list(tieout._names_of(columns), 1) -%}
    {%- set record = {'left': spec.left.record, 'right': spec.right.record, 'options': spec.options,
        'batch': spec.batch, 'currency_warnings': spec.currency_warnings, 'schema': tieout._schema_record(spec)} -%}
select
    {{ tieout._null_text() }} as _inputs,
    count(*) as _row_count,
    {{ kept }}
    {%- for amount in amounts %},
    cast(sum({{ amount.name }}) as {{ amount.type }}) as {{ amount.name }}
    {%- endfor %}
from evidence
group by
    _exception_id,
    {{ kept }}

union all
{% for side in ('left', 'right') if spec.batch.slice %}
select
    null as _inputs,
    count(*) as _row_count
    {%- for column in columns + amounts %},
        {%- set sql = 'null' if column.side != side
            else 'cast(sum(' ~ column.sql ~ ') as ' ~ column.type ~ ')' if column.type else column.sql %}
    {{ sql }}{{ ' as ' ~ column.name if sql != column.name }}
    {%- endfor %}
from {{ side }}_skipped
group by
    {{ tieout._list(columns | selectattr('side', '==', side) | map(attribute='sql'), 1) }}

union all
{% endfor %}
select
    {{ tieout._literal(tojson(record)) }} {{ tieout._of_this_batch() }} as _inputs,
    0 as _row_count
    {%- for column in columns + amounts %},
    null as {{ column.name }}
    {%- endfor %}
{%- endmacro %}


{# A column that has a `side` keeps its value in that side's rows that are only counted. #}
{% macro _evidence_columns(spec) %}
    {% set columns = [] %}
    {% set currencies = tieout._names_of(tieout._currency_columns(spec.columns, spec.totals) | reject('in', spec.by)) %}
    {% for side in ('left', 'right') %}
        {% set outcome, early = '_' ~ side ~ '_outcome', '_' ~ side ~ '_early' %}
        {% set in_place = spec.has_secrets and tieout._has_cells_in_place(early ~ '_reason') %}
        {% do columns.extend([
            {'name': outcome, 'side': side, 'sql': outcome},
            {'name': '_' ~ side ~ '_reason', 'side': side, 'sql': tieout._case([
                (outcome ~ " in ('dropped', 'rejected', 'not_checked')", early ~ '_reason'),
                (outcome ~ " = 'failed_check'", '_failed_check'),
                (outcome ~ " = 'matched' and _took_tolerance", "'within_tolerance'"),
            ])},
            {'name': '_' ~ side ~ '_detail', 'side': side,
                'sql': tieout._masked_detail(spec, early ~ '_detail') if spec.has_secrets else early ~ '_detail'},
        ]) %}
        {% for column in tieout._row_columns(spec, side) %}
            {% set stored, is_currency = tieout._stored(column, side), column.name in currencies %}
            {% set value = tieout._when(stored ~ ' is not null', "'***'") if column.sensitive
                else tieout._groupable(stored, column[side].type) %}
            {% set value = tieout._to_text(value) if column.name == '_file' else value %}
            {% set shown = in_place if is_currency
                else '_is_exception and ' ~ in_place if in_place and not column.own else '_is_exception' %}
            {% do columns.append({'name': stored, 'side': is_currency and side,
                'sql': tieout._when(shown, value) if shown else value}) %}
        {% endfor %}
        {% for column in spec.by %}
            {# Values that count as equal fall in one group. JSON is grouped as it is written. #}
            {% set stored = tieout._stored(column, side) %}
            {% set group = tieout._to_text(stored) if column.type.family == 'json'
                else tieout._comparable(column, side, stored) %}
            {% do columns.append({'name': tieout._stored(column, side ~ '_by'), 'side': side,
                'sql': tieout._when(in_place, group) if in_place else group}) %}
        {% endfor %}
    {% endfor %}
    {# A masked field cannot be compared again below, so its verdict is kept, as a pattern. #}
    {% for field in spec.paired_fields if field.sensitive %}
        {% set agrees = "(_left_outcome is distinct from 'different') or not (" ~ tieout._differs(field) ~ ')' %}
        {% do columns.append({'name': tieout._stored(field, 'pattern'), 'sql': tieout._case([(agrees, 'null')]
            + tieout._text_patterns(tieout._stored_text(field, 'left'), tieout._stored_text(field, 'right')),
            "'other'")}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _amount_columns(spec) %}
    {% set columns = [] %}
    {% for side in ('left', 'right') %}
        {% for column in spec.totals %}
            {% do columns.append({'name': tieout._stored(column, side ~ '_total'), 'side': side,
                'sql': tieout._addable(tieout._stored(column, side), column[side].type),
                'type': tieout._type_sql(column.total_type)}) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A sum of floats depends on the order of the rows, and on Spark one of bigints wraps round. #}
{% macro _addable(value, type) %}
    {{ return(tieout._as_decimal(value, type, 34, 10) if type.family == 'float'
        else tieout._cast(value, tieout._decimal(19, 0)) if type.name == 'bigint' else value) }}
{% endmacro %}


{# In a line with the wrong number of cells, a sensitive value may sit in any column. #}
{% macro _has_cells_in_place(reason) -%}
coalesce({{ reason }}, '') not in ({{ tieout._literals(tieout._line_faults()) }})
{%- endmacro %}


{# A detail starts with the name of its column and quotes raw text. Any other may quote a whole line. #}
{% macro _masked_detail(spec, detail) %}
    {%- set text = tieout._without_currency_notes(detail) -%}
    {%- set masked -%}
        case
            when {{ text }} is null then null
        {%- for column in spec.columns | rejectattr('own') | sort(attribute='sensitive', reverse=true) %}
            {%- set label = column.name ~ ': ' %}
            when lower(substr({{ text }}, 1, {{ label | length }})) = lower({{ tieout._literal(label) }}) then {{
                tieout._literal(label ~ '***') if column.sensitive else text }}
        {%- endfor %}
            else '***'
        end
    {%- endset -%}
    {{ return(tieout._joined_detail([masked, tieout._only_currency_notes(detail)])) }}
{% endmacro %}


{# A column's name in the compared table, such as "left__amount". #}
{% macro _stored(column, role, alias=none) %}
    {{ return((alias ~ '.' if alias else '') ~ tieout._identifier(role ~ '__' ~ column.name)) }}
{% endmacro %}


{% macro _stored_text(column, side, alias=none) %}
    {{ return(tieout._as_text(tieout._aligned(column, side, tieout._stored(column, side, alias)),
        column[side].aligned_type)) }}
{% endmacro %}
