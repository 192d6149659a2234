{% test clean(model) %}
    {{- tieout._clean(model, kwargs) -}}
{% endtest %}
