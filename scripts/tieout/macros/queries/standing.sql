{# For the commands, which come after the build. Of the run that leads a model's `status`: why its `verdict` no longer
   stands, and why the model's `table` cannot be taken for that run's. `seen` has what only a command can see: the
   project's `code` today, when a build was `lost` before it could be logged, and the `max_age` that it accepts. #}
{% macro _standing(check, status, record, seen) %}
    {% set causes = tieout._why_overtaken(status, record, seen) %}
    {% set edits = {} if causes or record.verdict == 'broke' else tieout._edits_since(check, record, seen.code) %}
    {% for name, parts in edits.items() %}
        {% do causes.append(tieout._change_in_words(name, parts)
            ~ (', or its --vars are missing here' if parts in (['path'], ['options']))) %}
    {% endfor %}
    {% set ending = 'broke' if status.verdict == 'broke' else 'was followed by an older batch'
        if status.latest_batch != status.batch else 'did not build it' %}
    {{ return({'verdict': causes, 'is_edited': edits != {}, 'table': causes or ([] if status.is_current
        else ['the latest run, at ' ~ status.run_at.strftime('%Y-%m-%d %H:%M') ~ ' UTC, ' ~ ending])}) }}
{% endmacro %}


{% macro _why_overtaken(status, record, seen) %}
    {% if status.verdict == 'unfinished' %}
        {{ return(['the last build did not finish']) }}
    {% elif status.verdict == 'empty' %}
        {{ return(['the last build ran on no rows, or on a sample']) }}
    {% elif record.verdict == 'stale' %}
        {{ return(fromjson(record.warnings)) }}
    {% elif status.verdict == 'stale' %}
        {{ return(['its inputs have been built again since the verdict ' ~ record.verdict]) }}
    {% elif seen.max_age is not none and status.age_hours > seen.max_age %}
        {{ return(['the last build was ' ~ status.age_hours | round | int ~ ' hours ago, with the verdict '
            ~ record.verdict]) }}
    {% elif record.verdict != 'broke' and seen.lost and seen.lost > status.run_at %}
        {{ return(['a build at ' ~ seen.lost.strftime('%Y-%m-%d %H:%M') ~ ' UTC died before it could be logged']) }}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{# A node that the record lacks is new, but for the parts, which a record with no findings never had. #}
{% macro _edits_since(check, record, code) %}
    {% set logged = fromjson(record.code or '{}') %}
    {% set unlogged = tieout._parts_of(check) | map(attribute='name') | list if not record.get('findings') else [] %}
    {{ return(dict(tieout._edits(code, logged),
        **{}.fromkeys(code | reject('in', logged) | reject('in', unlogged), ['file']))) }}
{% endmacro %}
