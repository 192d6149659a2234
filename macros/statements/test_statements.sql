{% macro _balances(statement, unknown={}) %}
    {{- return(tieout._statement_test('balances', statement, unknown)) -}}
{% endmacro %}


{% macro _clean(statement, unknown={}) %}
    {{- return(tieout._statement_test('clean', statement, unknown)) -}}
{% endmacro %}


{# A statement with no line has proved nothing. #}
{% macro _statement_test(test, statement, unknown) %}
    {%- set node = graph.nodes.get(model.attached_node) if execute else none -%}
    {%- set is_bank = tieout._meta_of(node).get('kind') == 'bank_reconciliation' and test == 'balances' -%}
    {%- if execute -%}
        {%- do tieout._options(test, unknown) -%}
        {%- if not is_bank and tieout._meta_of(node).get('kind') != 'statement' -%}
            {%- do tieout._fail(test ~ ' belongs on a model made by tieout.settlement_statement. Move it there.') -%}
        {%- endif -%}
        {%- set unexcused = tieout._unexcused(tieout._made_from(node, 'match') if is_bank else node, ['untied']) -%}
        {%- do return(unexcused) if unexcused -%}
    {%- endif -%}
select {{ 'account, ' if not is_bank }}currency, line, amount
from {{ statement }}
where (line = 'unexplained' and not balances){{ ' or needs_chasing' if test == 'clean' }}

union all

select {{ 'null as account, ' if not is_bank }}null as currency, 'the statement is empty' as line, null as amount
from {{ statement }}
having count(*) = 0
{%- endmacro %}
