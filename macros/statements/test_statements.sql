{% macro _balances(statement, unknown={}) %}
    {{- return(tieout._statement_test('balances', statement, unknown)) -}}
{% endmacro %}


{% macro _clean(statement, unknown={}) %}
    {{- return(tieout._statement_test('clean', statement, unknown)) -}}
{% endmacro %}


{# A statement with no line has proved nothing. #}
{% macro _statement_test(test, statement, unknown) %}
    {%- set kinds = ['statement', 'bank_reconciliation'] if test == 'balances' else ['statement'] -%}
    {%- set node = tieout._tested_node(test, unknown, kinds, 'settlement_statement') -%}
    {%- set is_bank = tieout._meta_of(node).get('kind') == 'bank_reconciliation' -%}
    {%- set check = tieout._made_from(node, 'match') if is_bank else node -%}
    {%- set unexcused = execute and tieout._unexcused(check, ['untied']) -%}
    {%- do return(unexcused) if unexcused -%}
select {{ 'account, ' if not is_bank }}currency, line, amount
from {{ statement }}
where (line = 'unexplained' and not balances){{ ' or needs_chasing' if test == 'clean' }}

union all

select {{ 'null as account, ' if not is_bank }}null as currency, 'the statement is empty' as line, null as amount
from {{ statement }}
having count(*) = 0
{%- endmacro %}


{% macro _no_gaps(gaps, unknown={}) %}
    {%- do tieout._tested_node('no_gaps', unknown, ['gaps'], 'gaps') -%}
select * from {{ gaps }}
{%- endmacro %}


{# The model that a test is on, which the macro `maker` must have made. None while dbt parses. #}
{% macro _tested_node(test, unknown, kinds, maker) %}
    {% do return(none) if not execute %}
    {% do tieout._options(test, unknown) %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% if tieout._meta_of(node).get('kind') not in kinds %}
        {% do tieout._fail(test ~ ' belongs on a model made by tieout.' ~ maker ~ '. Move it there.') %}
    {% endif %}
    {{ return(node) }}
{% endmacro %}
