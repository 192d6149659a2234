{# A reason that comes from the data may be a person's name, which has the look of a code. So it is kept only if the
   project declares it, or it is made of words that describe records. #}
{% macro _code(reason, known) %}
    {% set words = modules.re.split('[ _-]', reason | lower) %}
    {% set plain = words | select('in', tieout._reason_words()) | list %}
    {% set is_code = modules.re.fullmatch('[a-z]+(?:_[a-z]+){1,5}|[A-Z]+(?:_[A-Z]+){1,5}', reason) and plain
        or modules.re.fullmatch('[a-z]+(?:[ -][a-z]+){0,2}|[A-Z]+', reason) and plain == words %}
    {% set has_room = reason in known or known | length < 50 %}
    {{ return(reason if has_room and (is_code or reason in tieout._once('reasons', 'own', tieout._declared_reasons)
        or reason in tieout._once('reasons', 'all', tieout._declared_reasons, tieout._tieout_models())) else 'other') }}
{% endmacro %}


{# Those in the var tieout_reasons, those of `transactions`, and the names of the drop rules of these `models`: by
   default, those above the running node. #}
{% macro _declared_reasons(models=none) %}
    {% set given = var('tieout_reasons', none) %}
    {% set reasons = tieout._option('the var tieout_reasons', [] if given is none else given, {'form': 'names'})
        + ['heading', 'footer', 'opening balance', 'closing balance', 'undated balance', 'not booked', 'no amount',
        'where'] %}
    {% for node in tieout._of_kind(models or tieout._ancestors(model).values(), ['normalize']) %}
        {% set rules = dict(node.config.meta.tieout.get('mapping', {}).get('pairs', [])).get('drop') %}
        {% do reasons.extend(rules.pairs | map('first') if rules is mapping else []) %}
    {% endfor %}
    {{ return(reasons) }}
{% endmacro %}


{% macro _reason_words() %}
    {{ return('
        account address already ambiguous amount archived bad balance barcode batch blank blocked bot bounced cancelled
        canceled cells check checksum closed code conflict consent control corrupt count currency customer data date
        dead declined decimals deleted delivery denied digits disabled draft dropped dup dupe duplicate duplicated
        duplicates email empty error event excluded exists expired failed failure few field file filter filtered format
        fraud future heartbeat id ignored inactive incomplete internal invalid key large late limit line malformed many
        masked merged message mismatch missing negative no noise not null number obsolete of old opt order orphan out
        outdated overflow parse pending pii policy poison quarantined quota quoting range rate record redelivered refund
        refunded rejected repeat repeated replay replayed retention retry returned reversed row rule sample sampled
        schema scope size skipped small spam stale status superseded suppressed test time timeout timestamp tombstone
        too total transfer twice type unknown unmapped unparseable unreadable unsubscribed unsupported validation value
        version void voided window withdrawn wrong zero
    '.split()) }}
{% endmacro %}
