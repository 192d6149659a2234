{% macro self_test(one_by_one=false) %}
    {% do tieout._options('self_test', dict(kwargs, one_by_one=one_by_one)) %}
    {% if flags.WHICH != 'run-operation' %}
        {% do tieout._fail('tieout.self_test runs only as `dbt run-operation tieout.self_test`.') %}
    {% endif %}
    {% set record = none if target.type in tieout._engines() else tieout._history('tieout_self_test') %}
    {# A query that fails ends this macro, so the last pass goes first. #}
    {% if record and adapter.get_relation(record.database, record.schema, record.identifier) %}
        {% do tieout._write('drop table ' ~ record) %}
    {% endif %}
    {% do tieout._remembered('admission').update(objection=none) %}
    {% do tieout._check_supplied() %}

    {% do print('Checking ' ~ target.type ~ "'s expressions."
        ~ (" If it refuses the query, --args '{one_by_one: true}' finds the cause." if not one_by_one else '')) %}
    {% set failed = tieout._show_findings(tieout._probe_expressions(one_by_one)) %}
    {# With these wrong, the long queries would only fail less clearly. #}
    {% if failed | select('in', ['Quoting', 'Regular expressions', 'Casts']) | list %}
        {% do print('  not checked  compare, normalize, match and the run log') %}
    {% else %}
        {% do failed.extend(tieout._in_scratch_schema()) %}
    {% endif %}
    {% if failed %}
        {% do tieout._fail('on ' ~ target.type ~ ', these do not hold: ' ~ failed | join('; ') ~ '.') %}
    {% elif record %}
        {% do adapter.create_schema(record) %}
        {% do tieout._write('create table ' ~ record ~ ' as ' ~ tieout._literal_rows(
            [{'version': tieout._version(), 'at': tieout._run_at(), 'macros': tieout._macros_hash()}],
            {'tieout_version': 'version', 'passed_at': 'at', 'macros': 'macros'})) %}
    {% endif %}
    {% do print('The self-test passed on ' ~ target.type ~ '.' ~ (' ' ~ record ~ ' records that.' if record else '')) %}
{% endmacro %}


{# Names all that is missing at once. #}
{% macro _check_supplied() %}
    {% set needed = [
        adapter.dispatch('tieout_collated', 'tieout'),
        adapter.dispatch('tieout_matches', 'tieout'),
        adapter.dispatch('tieout_replace_all', 'tieout'),
        adapter.dispatch('tieout_rezone', 'tieout'),
        adapter.dispatch('tieout_seconds', 'tieout'),
        adapter.dispatch('tieout_sha256', 'tieout'),
        adapter.dispatch('tieout_word_run', 'tieout'),
    ] %}
    {% do needed.append(adapter.dispatch('tieout_count_up_to', 'tieout'))
        if adapter.dispatch('tieout_copied', 'tieout').macro.name == 'default__tieout_copied' %}
    {% do needed.append(adapter.dispatch('tieout_sorted_json', 'tieout'))
        if not tieout._lacks('compare', tieout._type('json')) %}
    {% set missing = [] %}
    {% for macro in needed | map(attribute='macro') if 'tieout._unsupplied(' in macro.macro_sql %}
        {% do missing.append(macro.name | replace('default__tieout_', '')) %}
    {% endfor %}
    {% do tieout._unsupplied(*missing | sort) if missing %}
{% endmacro %}


{# A finding has a `capability`, and either why the engine `lacks` a part of it, or a `case` with what was `found`, what
   was `wanted`, and the expressions to `see`. Returns the capabilities that fail. #}
{% macro _show_findings(findings) %}
    {% set failed = [] %}
    {% for capability in findings | map(attribute='capability') | unique %}
        {% set own, faults = findings | selectattr('capability', '==', capability) | list, [] %}
        {% for each in own if not each.lacks and each.found != each.wanted %}
            {% do faults.append('%s gives %r, not %r. Supply or mend ' % (each.case, each.found, each.wanted)
                ~ tieout._each(target.type ~ '__tieout_@', each.see.split()) | join(' or ') ~ '.') %}
        {% endfor %}
        {% do failed.append(capability) if faults %}
        {% set lines = [capability] + own | map(attribute='lacks') | select | unique | list + faults %}
        {% do print('  %-13s' % ('FAILS' if faults else 'holds' if own | rejectattr('lacks') | list else 'not claimed')
            ~ lines | join('\n' ~ ' ' * 17)) %}
    {% endfor %}
    {{ return(failed) }}
{% endmacro %}


{# Rows of text. The mark keeps dbt from taking a text for a number, or an empty one for NULL. #}
{% macro _texts_of(expressions, rest='') %}
    {% set rows = [] %}
    {% for row in run_query('select\n    ' ~ tieout._list(tieout._named(tieout._each("'=' || (@)", expressions),
        tieout._numbered_names('c', expressions)), 1) ~ '\n' ~ rest).rows %}
        {% do rows.append([]) %}
        {% for cell in row %}
            {% do rows[-1].append(cell and cell[1:]) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
