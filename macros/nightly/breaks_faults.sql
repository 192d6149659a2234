{# A pair that differs in one field tonight and in another tomorrow is being edited, not drifting. So a break keeps its
   `_faults`: a digit for each field and check, 1 where that one is at fault. NULL where it is not known. #}

{% macro _fault_names(spec) %}
    {{ return(spec.fields | map(attribute='name') | map('lower') | list
        + tieout._each('check @', spec.checks | list)) }}
{% endmacro %}


{% macro _faults(spec, flags) %}
    {% set conditions, digits = flags | map(attribute='differs') | list, [] %}
    {% for name in spec.checks %}
        {% do conditions.append('_left_reason = ' ~ tieout._literal(name)) %}
    {% endfor %}
    {% for condition in conditions %}
        {% do digits.append({'differs': condition}) %}
    {% endfor %}
    {{ return(tieout._when("_finding in ('different', 'failed_check')", tieout._open_fields(digits))) }}
{% endmacro %}


{# The earlier digits in tonight's places, since fields come and go. #}
{% macro _aligned_faults(spec, snapshot) %}
    {% set names, before, digits = tieout._fault_names(spec), snapshot.get('faults') or [], ["''"] %}
    {% for name in names if before and names != before %}
        {% do digits.append('substr(faults, ' ~ (before.index(name) + 1) ~ ', 1)' if name in before else "'0'") %}
    {% endfor %}
    {{ return(tieout._when('faults is not null', tieout._in_runs(digits, ' || ')) if digits[1:]
        else 'faults' if before else tieout._null_text()) }}
{% endmacro %}


{# A 1 where both have one. #}
{% macro _common_faults(spec, ones, others) %}
    {% set digits = [] %}
    {% for _ in tieout._fault_names(spec) %}
        {% do digits.append({'differs': tieout._each('substr(@, ' ~ loop.index ~ ", 1) = '1'",
            [ones, others]) | join(' and ')}) %}
    {% endfor %}
    {{ return(tieout._open_fields(digits)) }}
{% endmacro %}


{# Whether none of what is wrong tonight, accepted fields apart, was wrong before. #}
{% macro _is_another_fault(spec, snapshot) %}
    {{ return('false' if not snapshot.get('faults') else 'f._faults <> e._faults and '
        ~ tieout._common_faults(spec, 'f._at_fault', 'e._faults') ~ " not like '%1%'") }}
{% endmacro %}


{# Until a break is confirmed, only what was wrong at every sighting counts towards that. #}
{% macro _lasting_faults(spec, snapshot) %}
    {% set lasting = [("_event = 'seen' and _status = 'new' and _faults_now <> _faults_before",
        tieout._common_faults(spec, '_faults_now', '_faults_before'))] if snapshot.get('faults') else [] %}
    {{ return(tieout._case(lasting, 'coalesce(_faults_now, _faults_before)') if lasting
        else 'coalesce(_faults_now, _faults_before)') }}
{% endmacro %}
