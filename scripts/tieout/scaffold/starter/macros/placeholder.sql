{# dbt looks in this project first for each of tieout's expressions, which takes far longer if it has no macro at all.
   Delete this once it has one of yours. #}
{% macro placeholder() %}{% endmacro %}
