{% test agrees(model, compare_model=none, max_rows=none, max_percent=none) %}
    {{- tieout._if_current(tieout._agrees(model, compare_model, max_rows, max_percent, kwargs)) -}}
{% endtest %}
