{% test balances(model) %}
    {{- tieout._balances(model, kwargs) -}}
{% endtest %}
