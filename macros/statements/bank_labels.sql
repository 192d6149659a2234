{# Each is a whole cell in lower case, in which a date or a figure may follow the words. A `sum` is of money in or out,
   and a `named total` goes on with any words, as in "Total for Checking". A `figure` is a balance that does not say of
   when. #}
{% macro _row_labels() %}
    {% set rest = '(?: (?:as|of|at|on|per|vom|am|zum|au|al|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*'
        ~ '|[a-z]{3}|[^a-z|]*))*[^a-z|]*' %}
    {% set total = '(?:(?:grand|sub|net|page)[ -]?)?(?:totals?|summe|gesamt|totaal)' %}
    {% set rows = '(?:transactions|entries|records)' %}
    {{ return({
        'opening balance': '(?:(?:to|by) )?(?:(?:opening|beginning|initial|start(?:ing)?|previous)(?: ledger)? '
            ~ 'bal(?:ance)?|(?:bal(?:ance)? )?(?:brought forward|b/[fd])|balance (?:forward|bf)'
            ~ '|anfangs(?:saldo|bestand)|alter kontostand|beginsaldo|sol?de? initial|ancien solde'
            ~ '|saldo (?:inicial|anterior)|(?:saldo|salden)?vortrag|eb-wert|(?:report )?[aà][ -]nouveau)' ~ rest,
        'closing balance': '(?:(?:to|by) )?(?:(?:closing|ending|end|new)(?: ledger)? bal(?:ance)?'
            ~ '|(?:bal(?:ance)? )?(?:carried forward|c/[fd])|balance cf|end(?:saldo|bestand)|schlusssaldo'
            ~ '|neuer kontostand|eindsaldo|solde final|nouveau solde|saldo final)' ~ rest,
        'figure': '(?:(?:account|current|ledger|statement|book|[^|]* (?:ending|closing)) )?'
            ~ '(?:balance|saldo|kontostand|solde)' ~ rest,
        'count': '(?:(?:total )?(?:number|no[.]?|count) of ' ~ rows ~ '|(?:transaction|entry|record) count)[^a-z|]*',
        'sum': total ~ '(?: of)? (?:credits|debits|deposits|withdrawals|receipts|payments|(?:money|paid) (?:in|out))'
            ~ '[^a-z|]*',
        'total': total ~ '[^a-z|]*',
        'named total': total ~ '[^a-z|][^|]*',
    }) }}
{% endmacro %}


{# The text of the last figure in a title or a footer, which is not its date. #}
{% macro _last_figure(line) %}
    {% set month = '[JFMASOND][A-Za-z]{2,8}[.]?' %}
    {% set undated = tieout._replace_all(line, '[0-9]{1,4}[-/.](?:[0-9][0-9]?|' ~ month ~ ')[-/.][0-9]{2,4}'
        ~ '|(?:[0-9][0-9]? ' ~ month ~ '|' ~ month ~ ' [0-9][0-9]?),? 20[0-9][0-9]', '|') %}
    {% set parted = tieout._replace_all(undated, '[A-Za-z]{4} ([^A-Za-z|:]*[0-9][.,][0-9][0-9])', '|\\1') %}
    {{ return(tieout._replace_all(parted, '^(?:.*[|:])? *([^|:]*[0-9][^|:]*)[^0-9]*$', '\\1')) }}
{% endmacro %}


{# A title may write its figure with another decimal mark than the `column`. Its cents show which. #}
{% macro _in_spelling(figure, column) %}
    {% set marked = tieout._replace_all(figure, '[.,]([0-9][0-9][^0-9]*)$', '#\\1') %}
    {% set text = tieout._case([(tieout._matches(marked, '.*#.*'), 'replace(' ~ tieout._replace_all(marked, '[.,]')
        ~ ", '#', '" ~ (column.decimal_mark or '.') ~ "')")], figure) %}
    {{ return(tieout._signed_by_side(text, column.negative) if column.negative else text) }}
{% endmacro %}


{# Of a row of `figures` under a row of `labels`, the one that is the closing balance, if any. #}
{% macro _closing_figure(labels, figures) %}
    {% set pattern = '(.*[|])' ~ tieout._row_labels()['closing balance'] ~ '(?:[|].*)?' %}
    {% set cells = "'|' || " ~ labels %}
    {% set place = tieout._cast(tieout._bars(tieout._replace_all(cells, '^' ~ pattern ~ '$', '\\1')), 'integer') %}
    {{ return(tieout._when(tieout._matches(cells, pattern), tieout._split_part(figures, '|', place))) }}
{% endmacro %}


{% macro _has_cents(text) %}{{ return(tieout._matches(text, '.*[0-9][.,][0-9][0-9](?:[^0-9./].*)?')) }}{% endmacro %}


{% macro _bars(line) %}{{ return('length(' ~ tieout._replace_all(line, '[^|]+') ~ ')') }}{% endmacro %}
