{# The words of bank and ledger texts that name nobody. A word that is missing here is taken for part of a name, which
   can cost a match but cannot make a wrong one. They are spelt as _bank_words leaves them, so a cheque is a
   chequ. #}

{% macro _banking_words() %}
    {{ return((
        'ach acct account advice atm automated automatic autopay bacs banked batch bgc bill billpay '
        ~ 'bills branch bulk ccd chaps check checkcard checks chequ chequs chk chq ck cleared clearing '
        ~ 'client contactless correction counter cr ctx customer date db dd ddr deb debit dep deposit deposited '
        ~ 'deposits des desk domestic dr eft entry epay faster fedwire fpi fpo fps giro '
        ~ 'id inbound incoming indn instant internet inv invoice invoices inward lockbox lodgement '
        ~ 'mandate mastercard memo misc name nr number order orig otc outbound outgoing outward paid '
        ~ 'pay paying payment payments pmnt pmt pos ppd preauthorized purchase pymt rcvd receipt receipts received '
        ~ 'recurring ref reference refund remit remittance remote capture return returned rev reversal reverse '
        ~ 'reversed rtp sec sent sepa settlement slip so sto supplier teller tfr trace trans transaction transfer '
        ~ 'trf trn txn vendor via visa void voided cancelled canceled web wire withdrawal xfer '
        ~ 'by for from no on out to '
        ~ 'jan january feb february mar march apr april may jun june jul july aug august sep sept september oct '
        ~ 'october nov november dec december '
        ~ 'abbuchung auftrag bareinzahlung daurauftrag einzahlung eref gutschrift kartenzahlung lastschrift mref re '
        ~ 'rechnung rg scheck storno svwz uberweisung zahlung zahlungseingang '
        ~ 'carte cb fact facture paiement prelevement prlv recu reglement remise vir virement '
        ~ 'betaling factur incasso overboking factura ingreso pago recibo transferencia'
    ).split()) }}
{% endmacro %}


{# These name nobody either, but a name may run on through them. #}
{% macro _joining_word() %}
    {{ return('(?:and|at|in|of|the|und|de|du|et|card|cash|direct|electronic|online)') }}
{% endmacro %}


{# And these belong to a name if two of its words come before, as in First National Bank. #}
{% macro _trade_word() %}{{ return('(?:auto|bank|banking|credit|funds?|international|mobile)') }}{% endmacro %}


{# The two-letter ones include what is left of a suffix that was cut short. #}
{% macro _legal_words() %}
    {{ return(('ab ag bv co company corp corporation gbr gmb gmbh inc incorporated kg limited ll llc llp lp lt ltd '
        ~ 'mbh nv ohg oy plc pte pty sa sarl sas spa srl ug dr mr mrs ms miss').split()) }}
{% endmacro %}


{# The whole of a text, less the words above, by which a bank names its own charges or interest. #}
{% macro _bank_items() %}
    {% set trimming, patterns = tieout._bank_item_trimming(), {} %}
    {% for name, word in {
        'fees': 'fees?|charges?|chg|commission|[a-z]*gebuhr(?:en)?|[a-z]*entgelte?|frais|kosten|comision',
        'interest': 'interest|int|[a-z]*zinsen|interets|rente|intereses',
    }.items() %}
        {% do patterns.update(
            {name: '(?:' ~ trimming ~ ' )*(?:' ~ word ~ ')(?: (?:' ~ trimming ~ '|' ~ word ~ '))*'}) %}
    {% endfor %}
    {{ return(patterns) }}
{% endmacro %}


{% macro _bank_item_trimming() %}
    {{ return('(?:service|services|monthly|quarterly|annual|maintenance|overdraft|analysis|item|foreign|fx|'
        ~ 'handling|processing|total|net|gross|earned|accrud|income|expense|charged|credited|tenu|compte|bancaires|'
        ~ tieout._trade_word() ~ ')') }}
{% endmacro %}


{% macro _cheque_word() %}{{ return('(?:check|chequ|chq|chk|ck|scheck)') }}{% endmacro %}


{% macro _invoice_word() %}{{ return('(?:inv|invoices?|rechnung|rg|re|fact|factur[ae]?)') }}{% endmacro %}


{% macro _has_word(words, pattern) %}
    {{ return(tieout._matches(words, '(?:.* )?(?:' ~ pattern ~ ')(?:[ 0-9].*)?')) }}
{% endmacro %}


{% macro _reversal_word() %}
    {{ return('(?:void(?:ed)?|rev|revers[a-z]+|cancel[a-z]*|correction|return(?:ed)?|error|storno|annul[a-z]+)') }}
{% endmacro %}


{# A text as lower-case words, spelt as a bank that knows only A to Z might. #}
{% macro _bank_words(text) %}
    {% set letters = 'translate(' ~ tieout._lower(text) ~ ', ' ~ tieout._literals(
        ["àáâãäåçčćèéêëěìíîïłñńòóôõöøřšśùúûüýžźż'’", 'aaaaaaccceeeeeiiiilnnoooooorssuuuuyzzz']) ~ ')' %}
    {{ return(tieout._words(tieout._replace_all('replace(' ~ letters ~ ", 'ß', 'ss')", '([aou])e', '\\1'))) }}
{% endmacro %}


{# Of such words, those that may be a name, each with a space after it. Where a name must end there is a 0 for what
   stood there, or a 1 for a legal suffix too long to be a state's code. Spaces are doubled first, as neighbouring
   matches cannot share one. #}
{% macro _name_layout(words) %}
    {% set suffixes = tieout._legal_words() | reject('in', ['mrs', 'miss']) | selectattr('2', 'defined') | list %}
    {% set steps = ["'0 ' || replace(" ~ words ~ ", ' ', '  ') || ' '"] %}
    {% for pattern, replacement in [
        ('([a-z]{4})\\d[a-z0-9]*', '\\1  0'),
        ('[a-z]*\\d[a-z0-9]*', '0'),
        (' (?:' ~ suffixes | join('|') ~ ') ', ' 1 '),
        (' (?:' ~ (tieout._banking_words() + tieout._legal_words() | reject('in', suffixes) | list) | join('|') ~ ') ',
            ' 0 '),
        ('([a-z]{6})(?:ltd|llc|inc|gmbh|plc) ', '\\1 1 '),
        (' +(?:' ~ tieout._joining_word() ~ ' +)*', ' '),
        ('([01] )(?:0 |' ~ tieout._trade_word() ~ ' )+', '\\1'),
        ('([01] [a-z]+ )(?:' ~ tieout._trade_word() ~ ' )+', '\\1'),
    ] %}
        {% do steps.append(tieout._replace_all(steps[-1], pattern, replacement)) %}
    {% endfor %}
    {{ return(steps[-1]) }}
{% endmacro %}


{# A layout's words alone; NULL if there are none. #}
{% macro _layout_words(layout) %}
    {{ return('nullif(trim(replace(replace(' ~ layout ~ ", '0 ', ''), '1 ', '')), '')") }}
{% endmacro %}


{% macro _name_words(words) %}{{ return(tieout._layout_words(tieout._name_layout(words))) }}{% endmacro %}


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
