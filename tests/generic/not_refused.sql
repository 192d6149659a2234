{% test not_refused(model) %}
    {{- tieout._not_refused(model, kwargs) -}}
{% endtest %}
