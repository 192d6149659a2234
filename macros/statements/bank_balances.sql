{# By side: the closing `figure`, its `basis` in words, and whether it `is_contradicted` by another. The bank's is never
   an opening plus the rows, which would be the bank's word only if no row were missing. #}
{% macro _closing_balances(record, matched, options) %}
    {% set stated, own, balances = record.stated, tieout._given_balances(record, options), {} %}
    {% set opening, closing = dict(stated.given.opening, **own.opening), dict(stated.given.closing, **own.closing) %}
    {% set is_read = "_outcome in ('matched', 'open')" %}
    {% if record.by or tieout._varies('_currency', matched, is_read) %}
        {% if not (opening or closing or stated.export) %}
            {{ return({}) }}
        {% endif %}
        {% set currencies = run_query('select distinct _currency from ' ~ matched ~ ' where ' ~ is_read
            ~ ' order by 1').rows | map('first') | select | join(' and ') %}
        {% do tieout._fail('a balance is of one account in one currency, and ' ~ (matched.identifier
            ~ ' has several. Match each by itself.' if record.by else 'the rows are in ' ~ currencies
            ~ '. Check that both exports are of one account, or pick it with '
            ~ tieout._naming('left', '{where} or ') ~ tieout._naming('right', '{where}.'))) %}
    {% endif %}
    {% set whole, new = '_amount', "case when _outcome <> 'not_checked' then _amount end" %}
    {% for side in ('left', 'right') %}
        {% set export, figures = stated.export.get(side, {}), [] %}
        {% set carried = record.carried and not (side in closing or side in opening or export)
            and record.carried.balances.get(side) %}
        {% set rows %}
            {{ matched }}
            where _side = '{{ side }}' and (_outcome not in ('dropped', 'not_checked') or _reason = 'closed_month')
            {{ 'and not _is_carried and not ' ~ tieout._is_opening_difference() if record.carried }}
        {% endset %}
        {# A file that goes back into the closed month opens there. #}
        {% for start, added, basis, is_enough in [
            (closing.get(side), '0', 'as given', true),
            (opening.get(side), whole if opening.get(side) | float(none) == export.get('opening') | float else new,
                'the given opening balance, plus the rows', side == 'left'),
            (export.get('opening'), whole, export.get('basis') or "the export's opening balance, plus the rows",
                side == 'left' or export.get('basis')),
            (carried, new, "the last month's balance, plus the rows", side == 'left'),
        ] if start %}
            {% do figures.append({'basis': basis, 'is_enough': is_enough,
                'figure': tieout._figure_of(record, '(' ~ start ~ ') + coalesce(sum(' ~ added ~ '), 0)', rows)}) %}
        {% endfor %}
        {% for taken in (figures | selectattr('is_enough') | list)[:1] %}
            {% set others = figures | rejectattr('figure', '==', taken.figure) | list %}
            {% do balances.update({side: dict(taken, is_contradicted=others != [], basis=taken.basis
                ~ ('; but ' ~ others[0].figure ~ ' by ' ~ others[0].basis if others))}) %}
        {% endfor %}
    {% endfor %}
    {{ return(balances) }}
{% endmacro %}


{% macro _statement_findings(statement, check) %}
    {% set lines = run_query('select line, balances, basis from ' ~ statement).rows %}
    {% if lines and not lines | rejectattr(1) | list %}
        {{ return([]) }}
    {% endif %}
    {% set matched = tieout._relation_of(check) %}
    {% set record = tieout._match_record(matched, check) %}
    {% if not lines %}
        {% set wanted = [
            ('right', tieout._naming('right', "the bank's with {closing}")),
            ('left', tieout._naming('left', "the books' with {closing} or {opening}")),
        ] | rejectattr(0, 'in', tieout._closing_balances(record, matched, {})) | map('last') | join(', and ') %}
        {{ return(tieout._finding('untied', true,
            'there is no statement, as that needs the balances of one account. Give ' ~ wanted)) }}
    {% endif %}
    {% set parts, opening = ['the statement does not tie'], record.stated.opening %}
    {% if not record.carried and opening | length == 2 and opening.left | float != opening.right | float %}
        {% do parts.append('the books open at {left} and the bank at {right}'.format(**opening) ~ (
            '. If a month came before, give it as ' ~ ('--after' if invocation_id == 'scratch' else 'carried')
            if opening.left | float
            else tieout._naming('left', '. If their balance is only a running total, give {opening}'))) %}
    {% endif %}
    {% for line, _, basis in lines if '; but ' in (basis or '') %}
        {% do parts.append('the ' ~ line | replace('_', ' ') ~ " contradicts its side's other figures") %}
    {% endfor %}
    {{ return(tieout._finding('untied', true, parts | join(', and '))) }}
{% endmacro %}
