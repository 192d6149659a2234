{# Each takes the groups of cases, and returns findings. #}

{# Builds compare's sides. The cases of a key share one id, so that the key's other column decides. #}
{% macro _try_types(groups) %}
    {% for group in groups.compare if group.collated == 'only'
        and not tieout._collated('a', tieout._scratch().schema) %}
        {% do group.update(lacks=target.type ~ ' has no collations') %}
    {% endfor %}
    {% set claimed, findings = groups.compare | rejectattr('lacks') | list, [] %}
    {% set id = tieout._case([((claimed | selectattr('is_key') | first).is_own, '-1')], 'n', none) ~ ' as id' %}
    {% do groups.update(sides=[tieout._case_table('a', claimed, 'a', [id]),
        tieout._case_table('b', claimed, 'b', [id])]) %}
    {% set columns = tieout._columns_of(groups.sides[0]) %}
    {% for group in claimed %}
        {% set type = (tieout._find_column(columns, group.column) or {}).get('type') %}
        {% set is_wider = type and (tieout._common_type(type, group.type) or {}).get('name') == type.name %}
        {% do findings.append({'capability': 'Column types', 'case': 'a column of ' ~ group.type.name,
            'see': 'describe type_sql', 'wanted': group.type.name,
            'found': group.type.name if is_wider else type.name}) %}
    {% endfor %}
    {{ return(findings + [{'capability': 'Column types', 'case': 'looking for a new table',
        'see': 'is_in_catalog', 'wanted': true, 'found': tieout._exists(groups.sides[0])}]) }}
{% endmacro %}


{% macro _try_compare(groups) %}
    {% set claimed, fields, counts = groups.compare | rejectattr('lacks') | list, {}, {} %}
    {% for group in claimed if group.options %}
        {% do fields.update({group.column: group.options}) %}
    {% endfor %}
    {% set compared = tieout._scratch_model('compared', 'compare', *groups.sides, fields=fields,
        key=['id', (claimed | selectattr('is_key') | first).column]) %}
    {% set n = tieout._stored({'name': tieout._columns_of(groups.sides[0])[0].name}, 'left') %}
    {% set findings = tieout._case_findings(groups.compare, dict(tieout._texts_of(
        [tieout._cast(n, 'text'), '_left_outcome'], 'from ' ~ compared ~ ' where ' ~ n ~ ' is not null')), 'matched') %}
    {# A match is only counted, so only the counts show that it was not lost. #}
    {% for each in findings if not each.lacks %}
        {% do tieout._count(counts, 'left ' ~ each.found, 1) %}
        {% do tieout._count(counts, 'right ' ~ each.found | replace('left', 'right'), 1) %}
    {% endfor %}
    {% set found = {} %}
    {% for outcome, rows in tieout._texts_of(["side || ' ' || outcome", tieout._cast('row_count', 'text')],
        'from ' ~ tieout._scratch_model('summary', 'summary', compared)) %}
        {% do tieout._count(found, outcome, rows | int) %}
    {% endfor %}
    {{ return(findings + [{'capability': 'compare: every row counted', 'case': 'the summary', 'found': found,
        'wanted': counts, 'see': 'unique_id groupable joins'}]) }}
{% endmacro %}


{% macro _try_normalize(groups) %}
    {% set claimed, columns = groups.normalize | rejectattr('lacks') | list, {'n': {'type': 'bigint'}} %}
    {% set texts = ["'!' || _reason"] %}
    {% for group in claimed %}
        {% do columns.update({group.column: dict(group.options or {}, type=group.type.name)}) %}
        {% do texts.append(tieout._as_text(tieout._identifier(group.column), group.type)) %}
    {% endfor %}
    {% set table = tieout._scratch_model('normalized', 'normalize',
        tieout._case_table('cells', claimed, 'a', is_typed=false), columns) %}
    {{ return(tieout._case_findings(groups.normalize, dict(tieout._texts_of([tieout._cast(tieout._identifier('n'),
        'text'), 'coalesce(' ~ texts | join(', ') ~ ')'], 'from ' ~ table)))) }}
{% endmacro %}


{% macro _try_match(groups) %}
    {% set group, sides = groups.match[0], [] %}
    {% for side in 'ab' %}
        {% set code = tieout._split_part(side, '|', 1) %}
        {% set sql %}
            select
                n,
                {{ tieout._collated(code, tieout._scratch().schema) or code }} as code,
                {{ tieout._cast(tieout._split_part(side, '|', 2), 'decimal(18,2)') }} as paid,
                {{ tieout._cast(tieout._split_part(side, '|', 3), 'date') }} as paid_on
            from {{ tieout._history('cases') }}
            where {{ side }} is not null and {{ group.is_own }}
        {% endset %}
        {% do sides.append(tieout._scratch_model('items_' ~ side, sql)) %}
    {% endfor %}
    {% set table = tieout._scratch_model('paired', 'match', *sides, id='n', amount='paid', date='paid_on',
        as_of='2026-03-31', rules=group.rules) %}
    {{ return(tieout._case_findings([group], dict(tieout._texts_of([tieout._cast('_id', 'text'), '_reason'],
        'from ' ~ table ~ " where _side = 'left'")))) }}
{% endmacro %}


{% macro _try_run_log(groups) %}
    {% set table = groups.sides[0] %}
    {% set record = {'run_number': 1, 'run_id': invocation_id, 'run_at': tieout._run_at(), 'name': 'x', 'model': 'x',
        'kind': 'compare', 'state': 'built', 'batch': '2026-03-31', 'verdict': 'differed',
        'digest': tieout._digest(groups.sides[1])} %}
    {% do tieout._remembered('relations').clear() %}
    {% do tieout._write(tieout._emptying(table)) %}
    {% do tieout._open_history() %}
    {% do tieout._append('tieout_builds', [record]) %}
    {% do tieout._append('tieout_runs', [record]) %}
    {% set rows = tieout._texts_of(['verdict', tieout._engine_version()],
        'from ' ~ tieout._history('tieout_status') ~ ' where is_current and abs(age_hours) < 1') %}
    {{ return([
        {'capability': 'The run log', 'case': 'tieout_status', 'see': 'seconds', 'wanted': ['differed'],
            'found': rows | map('first') | list},
        {'capability': 'The run log', 'case': 'a digit in the version', 'see': 'engine_version', 'wanted': true,
            'found': not rows or modules.re.search('\\d', rows[0][1] or '') is not none},
        {'capability': 'The run log', 'case': 'a table with no view', 'see': 'holds_up_views', 'wanted': false,
            'found': tieout._holds_up_views(table)},
        {'capability': 'The run log', 'case': 'counting an emptied table', 'see': 'emptying', 'wanted': 0,
            'found': tieout._value_of('select count(*) from ' ~ table) | int},
    ]) }}
{% endmacro %}
