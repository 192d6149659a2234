{% macro entries(relation=none, columns=none, drop=none) %}
    {%- set named = tieout._named_entry_columns(columns) -%}
    {%- set all_columns = tieout._typed_entry_columns(dict(dict.fromkeys(tieout._entry_columns(), {}), **named)) -%}
    {%- do tieout._configure_normalize(all_columns, drop) -%}
    {%- call(_) tieout._when_built(tieout._options, 'entries', dict(kwargs, relation=relation, columns=columns)) -%}
    {%- set landing = tieout._land_entries(relation, named, all_columns) -%}
    {%- set headers = tieout._names_of(landing.columns if landing else tieout._columns_of(relation)) -%}
    {%- set own = tieout._own_entry_columns(named, headers, landing) -%}
    {%- if not headers or landing.is_settlement or not tieout._entry_columns() | reject('in', own) | list -%}
        {{ tieout._normalized(relation, all_columns, drop, landing if headers else none) }}
    {%- else -%}
        {%- do tieout._check_entry_spellings(relation, own, named, headers) -%}
        {%- do tieout._check_own_entry_columns(relation, own, headers) -%}
        {{ tieout._completed_entries(relation, tieout._with_entry_defaults(own, named), drop, landing) }}
    {%- endif -%}
    {%- endcall -%}
{%- endmacro %}


{% macro _entry_columns() %}
    {% set day, amount = {'type': 'date'}, {'type': 'decimal(18,4)'} %}
    {{ return({
        'entry_id': {}, 'account': {}, 'batch': {}, 'record_type': {}, 'kind': {},
        'reference': {}, 'event_reference': {}, 'processor_reference': {}, 'counterparty': {}, 'description': {},
        'booked_on': day, 'value_on': day, 'reported_on': day, 'paid_out_on': day,
        'currency': {}, 'gross': amount, 'fee': amount, 'net': amount,
        'original_currency': {}, 'original_amount': amount,
    }) }}
{% endmacro %}


{% macro _entry_kinds() %}
    {{ return(['sale', 'refund', 'chargeback', 'fee', 'reserve', 'payout', 'transfer', 'conversion', 'credit', 'debit',
        'other']) }}
{% endmacro %}


{# The user's `columns`, with the common names in lower case. A name alone stands for `from`, and false for
   a common column to leave out. dbt may still be parsing, so nothing here may fail. #}
{% macro _named_entry_columns(columns) %}
    {% set named = {} %}
    {% for name, options in (columns if columns is mapping else {}).items() %}
        {% set is_known = name | lower in tieout._entry_columns() %}
        {% do named.update({name | lower if is_known else name | string: {'from': options} if options is string
            else {} if options is none else options}) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}


{# Gives the common columns their types. One file writes all its days in one way. #}
{% macro _typed_entry_columns(columns) %}
    {% set common, typed = tieout._entry_columns(), {} %}
    {% for name, options in columns.items() %}
        {% set ours = common.get(name, {}) %}
        {% do typed.update({name: dict(ours, **options) if options is mapping else options if options is not false
            else {'sql': 'null', 'type': ours.get('type', 'text')}}) %}
    {% endfor %}
    {% do tieout._share_option(typed, 'format', ['booked_on', 'value_on', 'reported_on', 'paid_out_on']) %}
    {{ return(typed) }}
{% endmacro %}


{# Those of these columns that are read and lack the option get it from the first that has it. #}
{% macro _share_option(columns, option, names) %}
    {% set read = tieout._map(columns.get, names) | select('mapping') | rejectattr('sql') | list %}
    {% set given = read | map(attribute=option) | select | list %}
    {% for options in read if given %}
        {% do options.setdefault(option, given[0]) %}
    {% endfor %}
{% endmacro %}


{# Only the columns that the user names must be there. None for a table. #}
{% macro _land_entries(relation, named, all_columns) %}
    {% set node, wanted = tieout._node_of(relation), [] %}
    {% for name, options in named.items() if options is not false %}
        {% set column = tieout._column_spec(name, all_columns[name]) %}
        {% do wanted.append(column.source) if not column.sql %}
    {% endfor %}
    {{ return(tieout._land(node, wanted) if tieout._is_export(node, relation) else none) }}
{% endmacro %}


{% macro _columns_of_entries(place, entries, names=['entry_id', 'kind', 'batch', 'gross', 'fee', 'net', '_outcome']) %}
    {{ return(tieout._columns_with(place, entries, names, 'a model made by tieout.entries')) }}
{% endmacro %}
