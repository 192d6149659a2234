{# normalize, for a ledger's report or a bank's export. What is no transaction is `dropped`, with its kind as the
   reason. `match` holds the rows against the figures that those state. #}
{% macro transactions(relation=none, columns=none, drop=none, where=none) %}
    {%- do tieout._configure_normalize(columns, drop, 'table', adds_rows='fee' in (columns or {})) -%}
    {%- do tieout._options('transactions', dict(kwargs, relation=relation)) if execute -%}
    {%- call(report) tieout._when_built(tieout._report_spec, relation, columns, where) -%}

with read_rows as ({{ tieout._normalized(relation, dict(columns, **report.cells), drop, report.landing) }}
),

{{ tieout._row_kinds(report) }},

chosen as (
    select
        {{ tieout._list(['*'] + report.mentioned) }}
    from kinds
),

judged as (
    select
        *,
        case
            when _outcome = 'dropped' then _reason
            {%- if where %}
            {#- A total of totals may take in other accounts. #}
            when not {{ tieout._holds(where) }} or (_kind = 'wrong total' and _count_of_run = 0) then 'where'
            {%- endif %}
            when _kind <> 'wrong total' then _kind
        end as _rule
    from chosen
)

select
    {%- for column in report.columns.values() %}
    {{ tieout._aliased(tieout._transaction_value(column, report), column.name) }},
    {%- endfor %}
    {{ tieout._null_text() if where else report.account }} as _account,
    {{ tieout._md5('_line') }} as _content,
    {{ '(_part = 2)' if 'fee' in columns else 'false' }} as _is_added,
    _file,
    _row,
    case when _rule is not null then 'dropped' when _kind = 'wrong total' then 'rejected' else _outcome end as _outcome,
    coalesce(_rule, _kind, _reason) as _reason,
    case when _kind = 'wrong total' then _total_in_words when _kind is null then _detail end as _detail
from {{ '(' ~ tieout._copied('judged', 'case when coalesce(_rule, _kind, _outcome) is null and fee <> 0 and '
    ~ 'amount <> 0 then 2 else 1 end', '_part') ~ ') as parts' if 'fee' in columns else 'judged' }}
    {%- endcall -%}
{%- endmacro %}


{# `cells` are further columns for normalize, with the text of each of the export's. `where` may name them by header. #}
{% macro _report_spec(relation, columns, where) %}
    {% set specs, node = dict(zip(columns, tieout._column_specs(columns))), tieout._node_of(relation) %}
    {% do tieout._expect('date' in specs and 'amount' in specs and tieout._is_number(specs.amount.type), 'columns',
        specs | list, 'given a date and an amount, each with its type') %}
    {% set read = specs.values() | rejectattr('sql') | list %}
    {% set landing = tieout._is_export(node, relation) and tieout._land(node, read | map(attribute='source') | list) %}
    {% do tieout._expect(landing, 'the input of transactions', relation.identifier,
        'a source with meta.tieout. Read a table of the warehouse with normalize') %}
    {% do landing.update(is_file=true, is_table=false) %}
    {% set headers, lacking = tieout._names_of(landing.columns), landing.get('lacking', []) | list %}
    {% for layout in landing.get('layouts', []) if not layout.is_sparse %}
        {% do lacking.extend(headers | reject('in', layout.cells)) %}
    {% endfor %}
    {% set cells, aliases, mentioned = {}, {}, [] %}
    {% for header in headers if header not in lacking %}
        {% set cell = '_cell_' ~ loop.index %}
        {% do cells.update({cell: {'from': header, 'trim': true}}) %}
        {% do aliases.update({header: cell}) %}
        {% do landing.resolved.update({header: header}) %}
        {% do mentioned.append(tieout._aliased(cell, header)) if where and tieout._mentions(where, header)
            and header | lower not in specs | map('lower') and not header.startswith('_') %}
    {% endfor %}
    {% for column in read %}
        {% do column.update(cell=aliases.get(landing.resolved[column.source], "''")) %}
    {% endfor %}
    {% set accounts = [tieout._where_equal(specs.account.source, 'account')] if 'account' in specs else [] %}
    {% set texts = tieout._names_of(specs.values() | selectattr('type.family', '==', 'text'))
        | reject('in', ['id', 'currency', 'account', 'status', 'direction']) | list %}
    {{ return({'columns': specs, 'cells': cells, 'landing': landing, 'mentioned': mentioned, 'texts': texts,
        'account': tieout._first_of(accounts + [tieout._where_equal('heading', 'heading')])}) }}
{% endmacro %}


{# The `where` that would pick this row's account, for a message. #}
{% macro _where_equal(header, value) %}
    {% set name = header if modules.re.fullmatch('[A-Za-z]\\w*', header) else '"' ~ header | replace('"', '""') ~ '"' %}
    {{ return(tieout._literal(name ~ " = '") ~ ' || replace(' ~ value ~ ', ' ~ tieout._literals(["'", "''"]) ~ ') || '
        ~ tieout._literal("'")) }}
{% endmacro %}


{# A fee is a row of its own, the second `_part`, unless it is all that the row moves. A running balance shows that a
   row with no date is one of the day above. #}
{% macro _transaction_value(column, report) %}
    {% set name, value, texts = column.name, tieout._identifier(column.name), report.texts %}
    {% set always = {
        'amount': [('_kind is not null', '_stated')],
        'date': [('_kind is null and _moves_balance', 'coalesce(_day, _day_above)')],
        'balance': [('_is_summary', 'null'),
            ("_kind = 'total' and (_count_of_run = 0 or _balance in (_amount, _balances_added))", 'null')],
    } %}
    {% set with_fee = {
        'amount': [('_part = 2 or (fee <> 0 and amount = 0)', '-fee')],
        'date': [],
        'balance': [('_part = 1 and _kind is null and amount <> 0', 'balance + coalesce(fee, 0)')],
        'id': [('_part = 2', value ~ " || ' fee'")],
    }.get(name, [('_part = 2', "'Fee'" if name == texts[0] else 'null')] if name in texts else []) %}
    {% set sql = tieout._case(always.get(name, []) + (with_fee if 'fee' in report.columns else []), value, none) %}
    {{ return(tieout._cast(sql, column.type) if name in ('amount', 'balance') else sql) }}
{% endmacro %}
