{# The words of bank and ledger texts that name nobody. A word that is missing here is taken for part of a name, which
   can cost a match but cannot make a wrong one. They are spelt as _bank_words leaves them, so a cheque is a
   chequ. #}

{% macro _banking_words() %}
    {{ return((
        'ach acct account advice atm auto automated automatic autopay bacs bank banked banking batch bgc bill billpay '
        ~ 'bills branch bulk card cash ccd chaps check checkcard checks chequ chequs chk chq ck cleared clearing '
        ~ 'client contactless correction counter cr credit ctx customer date db dd ddr deb debit dep deposit deposited '
        ~ 'deposits des desk direct domestic dr eft electronic entry epay faster fedwire fpi fpo fps fund funds giro '
        ~ 'id inbound incoming indn instant international internet inv invoice invoices inward lockbox lodgement '
        ~ 'mandate mastercard memo misc mobile name nr number online order orig otc outbound outgoing outward paid '
        ~ 'pay paying payment payments pmnt pmt pos ppd preauthorized purchase pymt rcvd receipt receipts received '
        ~ 'recurring ref reference refund remit remittance remote capture return returned rev reversal reverse '
        ~ 'reversed rtp sec sent sepa settlement slip so sto supplier teller tfr trace trans transaction transfer '
        ~ 'trf trn txn vendor via visa void voided cancelled canceled web wire withdrawal xfer '
        ~ 'and at by for from in no of on out the to '
        ~ 'jan january feb february mar march apr april may jun june jul july aug august sep sept september oct '
        ~ 'october nov november dec december '
        ~ 'abbuchung auftrag bareinzahlung daurauftrag einzahlung eref gutschrift kartenzahlung lastschrift mref re '
        ~ 'rechnung rg scheck storno svwz uberweisung und zahlung zahlungseingang '
        ~ 'carte cb de du et fact facture paiement prelevement prlv recu reglement remise vir virement '
        ~ 'betaling factur incasso overboking factura ingreso pago recibo transferencia'
    ).split()) }}
{% endmacro %}


{# The two-letter ones include what is left of a suffix that was cut short. #}
{% macro _legal_words() %}
    {{ return(('ab ag bv co company corp corporation gbr gmb gmbh inc incorporated kg limited ll llc llp lp lt ltd '
        ~ 'mbh nv ohg oy plc pte pty sa sarl sas spa srl ug dr mr mrs ms miss').split()) }}
{% endmacro %}


{# The whole of a text, less the words above, by which a bank names its own charges or interest. #}
{% macro _bank_items() %}
    {% set trimming = '(?:service|services|monthly|quarterly|annual|maintenance|overdraft|analysis|item|foreign|fx|'
        ~ 'handling|processing|total|net|gross|earned|accrud|income|expense|charged|credited|tenu|compte|bancaires)' %}
    {% set patterns = {} %}
    {% for name, word in {
        'fees': 'fees?|charges?|chg|commission|[a-z]*gebuhr(?:en)?|[a-z]*entgelte?|frais|kosten|comision',
        'interest': 'interest|int|[a-z]*zinsen|interets|rente|intereses',
    }.items() %}
        {% do patterns.update(
            {name: '(?:' ~ trimming ~ ' )*(?:' ~ word ~ ')(?: (?:' ~ trimming ~ '|' ~ word ~ '))*'}) %}
    {% endfor %}
    {{ return(patterns) }}
{% endmacro %}


{% macro _cheque_word() %}{{ return('(?:check|chequ|chq|chk|ck|scheck)') }}{% endmacro %}


{% macro _reversal_word() %}
    {{ return('(?:void(?:ed)?|rev|revers[a-z]+|cancel[a-z]*|correction|return(?:ed)?|error|storno|annul[a-z]+)') }}
{% endmacro %}


{# A text as lower-case words, spelt as a bank that knows only A to Z might. #}
{% macro _bank_words(text) %}
    {% set letters = 'translate(' ~ tieout._lower(text) ~ ', ' ~ tieout._literals(
        ["àáâãäåçčćèéêëěìíîïłñńòóôõöøřšśùúûüýžźż'’", 'aaaaaaccceeeeeiiiilnnoooooorssuuuuyzzz']) ~ ')' %}
    {{ return(tieout._words(tieout._replace_all('replace(' ~ letters ~ ", 'ß', 'ss')", '([aou])e', '\\1'))) }}
{% endmacro %}


{# Of such words, those that may be a name; NULL if there are none. Spaces are doubled first, as neighbouring
   matches cannot share one. #}
{% macro _name_words(words) %}
    {% set unnumbered = tieout._replace_all(tieout._replace_all(words, '([a-z]{4})\\d[a-z0-9]*', '\\1'),
        '[a-z]*\\d[a-z0-9]*') %}
    {% set bare = tieout._replace_all("' ' || replace(" ~ unnumbered ~ ", ' ', '  ') || ' '",
        ' (?:' ~ (tieout._banking_words() + tieout._legal_words()) | join('|') ~ ') ') %}
    {% set unglued = tieout._replace_all(bare, '([a-z]{6})(?:ltd|llc|inc|gmbh|plc) ', '\\1 ') %}
    {{ return('nullif(trim(' ~ tieout._replace_all(unglued, ' +', ' ') ~ "), '')") }}
{% endmacro %}


{# The bank's fees, however they are worded, as one name, and its interest as another. #}
{% macro _or_bank_item(name) %}
    {% set branches = [] %}
    {% for item, pattern in tieout._bank_items().items() %}
        {% do branches.append((tieout._matches(name, pattern), tieout._literal('bank' ~ item))) %}
    {% endfor %}
    {{ return(tieout._case(branches, name)) }}
{% endmacro %}


{% macro _word_count(words) %}
    {{ return('(length(' ~ words ~ ') - length(replace(' ~ words ~ ", ' ', '')) + 1)") }}
{% endmacro %}
