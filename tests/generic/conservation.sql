{% test conservation(model, outputs=none) %}
    {{- tieout._conservation(model, outputs, kwargs) -}}
{% endtest %}
