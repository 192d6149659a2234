{# What speaks against a match. Each trait is a column in which two rows of one transaction cannot differ, and is NULL
   where a row does not say. #}

{# The condition that no trait differs between the sides of a `window`. Where a rule has a reference to go by,
   _numbers_found has weighed them already. The way of paying yields to a name that agrees, and to a sum. #}
{% macro _nothing_against(rule, window) %}
    {% set conditions = [] %}
    {% for trait in rule.traits %}
        {% set sides = tieout._each("max(case when _side = '@' then " ~ trait ~ ' end) ' ~ window, ['left', 'right']) %}
        {% do conditions.append('coalesce(' ~ sides | join(' = ') ~ ', true)') %}
    {% endfor %}
    {{ return(conditions | join(' and ') or 'true') }}
{% endmacro %}


{% macro _rule_traits(spec, rule) %}
    {{ return([] if not (spec.text and (rule.similar or rule.unnamed)) else ['_other_account']
        + (['_cash'] if rule.unnamed else []) + (['_way'] if rule.unnamed and not (rule.group or rule.combine) else [])) }}
{% endmacro %}


{# How these words say that money moved. A "check card" is a card, and a card at an ATM draws cash. #}
{% macro _way_of_paying(words) %}
    {% set branches = [] %}
    {% for way, pattern in {
        'cash': 'atm|cash|(?:branch|counter|otc|teller) withdrawal',
        'card': 'card|checkcard|contactless|mastercard|pos|visa|carte|cb|kartenzahlung',
        'transfer': 'ach|autopay|bacs|billpay|chaps|dd|ddr|direct debit|eft|epay|faster|fedwire|fpo|fps|online|rtp|'
            ~ 'sepa|so|sto|standing order|tfr|transfer|trf|wire|xfer|daurauftrag|lastschrift|uberweisung|prelevement|'
            ~ 'prlv|vir|virement|incasso|overboking|transferencia',
        'cheque': tieout._cheque_word(),
    }.items() %}
        {% do branches.append((tieout._has_word(words, pattern), "'" ~ way ~ "'")) %}
    {% endfor %}
    {{ return(tieout._case(branches)) }}
{% endmacro %}


{# The number of the account that money went to or came from: it follows "account", or in a transfer "to" or "from",
   with at most a few words and a sort code between. A year is none, nor is what another label introduces. #}
{% macro _account_number(words) %}
    {% set text = tieout._replace_all(words, ' (?:20[23][0-9](?: |$)|(?:' ~ tieout._invoice_word()
        ~ '|ref|reference|id|conf|confirmation|trace|transaction|on) .*)', ' ') %}
    {% set number = ' (?:[a-z]+ ){0,3}(?:[0-9]+ )*(?:x*|[a-z]{2}[0-9]{6})([0-9]{4,})(?: .*)?$' %}
    {% set branches = [] %}
    {% for condition, label in [("_amount < 0 and _way = 'transfer'", 'to'),
        ("_amount > 0 and _way = 'transfer'", 'from'), ('true', '(?:account|acct|acc|a c|iban|konto|compte)')] %}
        {% set pattern = '^(?:.* )?' ~ label ~ number %}
        {% do branches.append((condition ~ ' and ' ~ tieout._matches(words, pattern[1:-1]) ~ ' and '
            ~ tieout._matches(text, pattern[1:-1]), tieout._replace_all(text, pattern, '\\1'))) %}
    {% endfor %}
    {{ return(tieout._case(branches)) }}
{% endmacro %}
