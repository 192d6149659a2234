{# A pair that differs in one field tonight and in another tomorrow is being edited, not drifting. So a break keeps its
   `_faults`: a digit for each field and check, 1 where that one is at fault. NULL where it is not known. #}

{% macro _fault_names(spec) %}
    {{ return(tieout._names_of(spec.fields) | map('lower') | list + tieout._each('check @', spec.checks)) }}
{% endmacro %}


{% macro _digit_for_each(conditions) %}
    {{ return(tieout._in_runs(["''"] + tieout._each("case when @ then '1' else '0' end", conditions), ' || ')) }}
{% endmacro %}


{# The snapshot's digits in tonight's places, since fields come and go. #}
{% macro _aligned_faults(spec) %}
    {% set names, before, digits = tieout._fault_names(spec), spec.snapshot.faults, ["''"] %}
    {% for name in names if before and names != before %}
        {% do digits.append('substr(faults, ' ~ (before.index(name) + 1) ~ ', 1)' if name in before else "'0'") %}
    {% endfor %}
    {{ return(tieout._when('faults is not null', tieout._in_runs(digits, ' || ')) if digits[1:]
        else 'faults' if before else tieout._null_text()) }}
{% endmacro %}


{# A 1 where both have one. #}
{% macro _common_faults(spec, ones, others) %}
    {% set both = "substr({}, @, 1) = '1' and substr({}, @, 1) = '1'".format(ones, others) %}
    {{ return(tieout._digit_for_each(tieout._each(both, tieout._numbered_names('', tieout._fault_names(spec))))) }}
{% endmacro %}
