{% test no_gaps(model) %}
    {{- tieout._no_gaps(model, kwargs) -}}
{% endtest %}
