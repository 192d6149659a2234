{# The words of bank and ledger texts that name nobody. A word that is missing here is taken for part of a name, which
   can cost a match but cannot make a wrong one. They are spelt as _bank_words leaves them, so a cheque is a chequ. #}

{% macro _banking_words() %}
    ach acct account advice atm automated automatic autopay bacs banked batch bgc bill billpay bills branch bulk ccd
    chaps check checkcard checks chequ chequs chk chq ck cleared clearing client contactless correction counter cr ctx
    customer date db dd ddr deb debit dep deposit deposited deposits des desk domestic dr eft entry epay faster fedwire
    fpi fpo fps giro id inbound incoming indn instant internet inv invoice invoices inward lockbox lodgement mandate
    mastercard memo misc name nr number order orig otc outbound outgoing outward paid pay paying payment payments pmnt
    pmt pos ppd preauthorized purchase pymt rcvd receipt receipts received recurring ref reference refund remit
    remittance remote capture return returned rev reversal reverse reversed rtp sec sent sepa settlement slip so sto
    supplier teller tfr trace trans transaction transfer trf trn txn vendor via visa void voided cancelled canceled web
    wire withdrawal xfer
    by for from no on out to
    jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october nov
    november dec december
    abbuchung auftrag bareinzahlung daurauftrag einzahlung eref gutschrift kartenzahlung lastschrift mref re rechnung rg
    scheck storno svwz uberweisung zahlung zahlungseingang
    carte cb fact facture paiement prelevement prlv recu reglement remise vir virement
    betaling factur incasso overboking factura ingreso pago recibo transferencia
{% endmacro %}


{# The two-letter ones include what is left of a suffix that was cut short. #}
{% macro _legal_words() %}
    ab ag bv co company corp corporation gbr gmb gmbh inc incorporated kg limited ll llc llp lp lt ltd mbh nv ohg oy plc
    pte pty sa sarl sas spa srl ug dr mr mrs ms miss
{% endmacro %}


{# These name nobody either, but a name may run on through them. #}
{% macro _joining_word() %}(?:and|at|in|of|the|und|de|du|et|card|cash|direct|electronic|online){% endmacro %}

{# And these belong to a name if two of its words come before, as in First National Bank. #}
{% macro _trade_word() %}(?:auto|bank|banking|credit|funds?|international|mobile){% endmacro %}

{% macro _cheque_word() %}(?:check|chequ|chq|chk|ck|scheck){% endmacro %}

{% macro _invoice_word() %}(?:inv|invoices?|rechnung|rg|re|fact|factur[ae]?){% endmacro %}

{% macro _transfer_word() %}(?:tfr|transfer|trf|xfer|uberweisung|vir|virement|overboking|transferencia){% endmacro %}

{% macro _reversal_word() -%}
    (?:void(?:ed)?|rev|revers[a-z]+|cancel[a-z]*|correction|return(?:ed)?|error|storno|annul[a-z]+)
{%- endmacro %}


{# The whole of a text, less the words above, by which a bank names its own charges or interest. #}
{% macro _bank_items() %}
    {% set whole, trimming = '(?:{1} )*(?:{0})(?: (?:{1}|{0}))*', tieout._bank_item_trimming() %}
    {{ return({
        'fees': whole.format(
            'fees?|charges?|chg|commission|[a-z]*gebuhr(?:en)?|[a-z]*entgelte?|frais|kosten|comision', trimming),
        'interest': whole.format('interest|int|[a-z]*zinsen|interets|rente|intereses', trimming),
    }) }}
{% endmacro %}


{% macro _bank_item_trimming() %}
    {{ return('(?:service|services|monthly|quarterly|annual|maintenance|overdraft|analysis|item|foreign|fx|'
        ~ 'handling|processing|total|net|gross|earned|accrud|income|expense|charged|credited|tenu|compte|bancaires|'
        ~ tieout._trade_word() ~ ')') }}
{% endmacro %}
