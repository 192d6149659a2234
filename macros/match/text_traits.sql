{# What speaks against a match. Each trait is a column in which two rows of one transaction cannot differ, and is NULL
   where a row does not say. #}

{# The condition that no trait differs between the sides of a `window`. Where a rule has a reference to go by,
   _numbers_found has weighed them already. The way of paying yields to a name that agrees, and to a sum. Numbers
   differ only in a pair, and if they are of one kind and length, as a bank may cut one short. #}
{% macro _nothing_against(rule, window) %}
    {%- for trait in rule.traits -%}
        {%- set sides = tieout._map(tieout._of_side, ['left', 'right'], 'max', trait, window) -%}
        coalesce({{ sides | join(' = ') }}
        {%- if trait == '_numbered' %}
            or {{ tieout._map(tieout._replace_all, sides, '[0-9]', '9') | join(' <> ') }} or count(*) {{ window }} > 2
        {%- endif %}, true){{ ' and ' if not loop.last }}
    {%- else -%}
        true
    {%- endfor -%}
{% endmacro %}


{# How these words say that money moved. A "check card" is a card, and a card at an ATM draws cash. #}
{% macro _way_of_paying(words) -%}
        case
            {%- for way, pattern in [
                ('cash', 'atm|cash|(?:branch|counter|otc|teller) withdrawal'),
                ('card', 'card|checkcard|contactless|mastercard|pos|visa|carte|cb|kartenzahlung'),
                ('transfer', tieout._transfer_word() ~ '|ach|autopay|bacs|billpay|chaps|dd|ddr|direct debit|eft|epay|'
                    ~ 'faster|fedwire|fpo|fps|(?:online|mobile|internet|web) (?:pay[a-z]*|pmt|banking|bill)|rtp|sepa|'
                    ~ 'so|sto|standing order|wire|daurauftrag|lastschrift|prelevement|prlv|incasso'),
                ('cheque', tieout._cheque_word()),
            ] %}
            when {{ tieout._has_word(words, pattern) }} then '{{ way }}'
            {%- endfor %}
        end
{%- endmacro %}


{# What a row numbers, with that number: its cheque, its invoice, or the end of its name, as in Flat 3. #}
{% macro _numbered_thing() %}
    {%- set own = "case when _side = 'left' then concat_ws(' ', case when _way = 'cheque' then 'check' end, _reference)"
        ~ " else concat_ws(' ', _reference, _first) end" -%}
        case
            {{ tieout._when_found(own, '(?:.* )?' ~ tieout._cheque_word() ~ ' ?(?:no |nr )?0*([0-9]+)(?: .*)?',
                'a cheque numbered \\1') }}
            {{ tieout._when_found(own, '(?:.* )?(?:inv|invoice) ?(?:no |nr )?0*([0-9]+)(?: [a-z].*)?', 'invoice \\1') }}
            {{ tieout._when_found('_first', '(?:.* )?([a-z]{3,}) 0*([0-9]{1,3})', '\\1 \\2') }}
        end
{%- endmacro %}


{# The number of the account that money went to or came from. It follows "to", "from" or "account", with at most a few
   words and a sort code between, or is a transfer's four digits. What another label introduces is none. #}
{% macro _account_number(words) %}
    {%- set text = tieout._replace_all(words,
        ' (?:' ~ tieout._invoice_word() ~ '|ref|reference|id|conf|confirmation|trace|transaction|on) .*') -%}
    {%- set undated = tieout._replace_all(text, ' 20[23][0-9](?:[01][0-9][0-3][0-9])?( |$)', '\\1') -%}
    {%- set between, number = ' (?:[a-z]+ ){0,3}(?:[0-9]+ )*', '(?:x*|[a-z]{2}[0-9]{6})([0-9]{4,})' -%}
        case
            when not {{ tieout._matches(words, '.*[0-9]{4}.*') }} then null
            {%- for source, pattern, condition in [
                (undated, 'to' ~ between ~ number, "_amount < 0 and _way = 'transfer'"),
                (undated, 'from' ~ between ~ number, "_amount > 0 and _way = 'transfer'"),
                (text, '(?:account|acct|acc|a c|iban|konto|compte)' ~ between ~ number, none),
                (undated, '(?:to|from) ' ~ number, none),
                (undated, 'x*([0-9]{4})', tieout._has_word(words, tieout._transfer_word())),
            ] %}
            {{ tieout._when_found(source, '(?:.* )?' ~ pattern ~ '(?: .*)?', condition=condition) }}
            {%- endfor %}
        end
{%- endmacro %}
