{# The one place where a verdict is reached. A check hands over its findings, and whatever it did not look at is one.
   The tests, the run log and the commands all read the result. No key, value or error text may get into it. #}

{# Each verdict but `balanced`, the gravest first, with the codes of the findings that give it. #}
{% macro _finding_codes() %}
    {{ return({
        'broke': ['error', 'failed_hook', 'not_conserved'],
        'stale': ['stale'],
        'refused': ['refused', 'no_rows'],
        'differed': ['rows', 'rejected_above', 'counts', 'columns', 'one_sided', 'untied', 'closed_month', 'gap'],
        'unchecked': ['not_built', 'empty_slice', 'unread', 'unlisted', 'currencies', 'unproved'],
    }) }}
{% endmacro %}


{# A list of one finding, or of none unless it `holds`. One that the counts describe needs no message. #}
{% macro _finding(code, holds, message=none) %}
    {{ return([{'code': code, 'message': message}] if holds else []) }}
{% endmacro %}


{% macro _findings_of(code, messages) %}
    {% set findings = [] %}
    {% for message in messages | unique(true) %}
        {% do findings.append({'code': code, 'message': message}) %}
    {% endfor %}
    {{ return(findings) }}
{% endmacro %}


{# A result with these further findings, and its verdict. A discrepancy is a finding whatever the kind has handed over,
   and with no row a check has proved nothing, unless the user has said that it `may_be_empty`. #}
{% macro _judged(result, more=[]) %}
    {% set findings = result.get('findings', []) + more %}
    {% set findings = findings or tieout._finding('rows', result.get('discrepancies'))
        or tieout._finding('no_rows', not (result.get('rows_checked') or result.get('may_be_empty'))) %}
    {% set graded = [] %}
    {% for verdict, codes in tieout._finding_codes().items() %}
        {% for finding in findings if finding.code in codes %}
            {% do graded.append(dict(finding, verdict=verdict)) %}
        {% endfor %}
    {% endfor %}
    {% do tieout._expect(graded | length == findings | length, 'the findings', findings, 'of known codes') %}
    {% set said = graded | selectattr('code', '==', 'stale') | map(attribute='message') | select | list
        or graded | map(attribute='message') | select | list + (result.get('warnings') or []) %}
    {{ return(dict(result, findings=graded, verdict=graded[0].verdict if graded else 'balanced',
        warnings=said | unique(true) | list or none)) }}
{% endmacro %}


{# What a built check's table and inputs show: one result, or for dispositions one for each load. #}
{% macro _results_of(check) %}
    {{ return(tieout._once('results', check.unique_id, tieout._find_results, check)) }}
{% endmacro %}


{% macro _find_results(check) %}
    {% set unseen, unread, results = tieout._unseen_rejects(check), tieout._unread_parts(check), [] %}
    {% for result in tieout._kind_of(check).results(tieout._relation_of(check), check) %}
        {% do tieout._count(result, 'rows_checked', unseen.rows) %}
        {% do tieout._count(result, 'discrepancies', unseen.rows) %}
        {% do results.append(tieout._judged(result,
            tieout._finding('rejected_above', unseen.rows, unseen.message) + unread)) %}
    {% endfor %}
    {{ return(results) }}
{% endmacro %}


{# What a built part of a check, such as its statement, finds. #}
{% macro _findings_in_part(check, part) %}
    {{ return(tieout._kind_of(check).parts[part.config.meta.tieout.kind](tieout._relation_of(part), check)) }}
{% endmacro %}


{% macro _count(counts, name, rows) %}
    {% do counts.update({name: counts.get(name, 0) + rows | int}) %}
{% endmacro %}


{% macro _rows_but(counts, outcomes) %}
    {{ return(counts.items() | rejectattr(0, 'in', outcomes) | sum(attribute=1)) }}
{% endmacro %}
