{# Which of the common columns a file or table of no known format has, and how each is read. #}

{# The options for normalize: the user's columns in their order, as SQL may build on an earlier one, then the common
   columns that the source has under their own names, which the landing is told of. #}
{% macro _own_entry_columns(named, headers, landing) %}
    {% set found = dict(named.items() | rejectattr(1, 'false')) %}
    {% for name in tieout._entry_columns() if name not in named %}
        {% for header in headers if tieout._bare_name(header) == tieout._bare_name(name)
            and (name not in found or header | lower == name) %}
            {% do found.update({name: {'from': header}}) %}
            {% do landing.resolved.update({name: header, header: header}) if landing %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Adds what the user need not repeat: types, the file's decimal mark, and its own word for each kind. #}
{% macro _with_entry_defaults(own, named) %}
    {% set columns, sides = tieout._typed_entry_columns(own), tieout._entry_sides(own) %}
    {% for name in sides %}
        {% do columns.update({name: dict(tieout._entry_columns().net, **own[name])}) %}
    {% endfor %}
    {% do tieout._share_option(columns, 'decimal_mark', ['net', 'gross', 'fee', 'original_amount'] + sides) %}
    {% if 'kind' in own and not own.kind.get('sql') and 'record_type' not in own and 'record_type' not in named %}
        {% do columns.update({'record_type': {'from': own.kind.get('from', 'kind')}}) %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{# `credit` and `debit`, where they stand for the amount. #}
{% macro _entry_sides(columns) %}
    {{ return([] if 'net' in columns or 'gross' in columns else ['credit', 'debit'] | select('in', columns) | list) }}
{% endmacro %}


{% macro _check_own_entry_columns(relation, own, headers) %}
    {% set missing = [
        ('booked_on' in own, "the day, as in 'booked_on': {'from': 'Date'}"),
        ('net' in own or 'gross' in own or tieout._entry_sides(own) | length == 2,
            "the amount, as in 'net': {'from': 'Amount'}, or gross, or both credit and debit"),
        ('currency' in own, "the currency, as in 'currency': {'sql': \"'EUR'\"}"),
        ('original_currency' in own or 'original_amount' not in own, 'original_currency, for its original_amount'),
    ] | rejectattr(0) | map('last') | join('; ') %}
    {% do tieout._fail('entries cannot do without ' ~ missing ~ '. Add that to columns. ' ~ relation.identifier
        ~ ' has: ' ~ headers | join(', ') ~ '.') if missing %}
    {% set given, kinds = own.get('kind', {}).get('map'), tieout._entry_kinds() %}
    {% for kind in (given.values() if given is mapping else []) if kind is not none and kind | lower not in kinds %}
        {% do tieout._fail("columns.kind.map gives '" ~ kind ~ "', which is no kind." ~ tieout._hint(kind, kinds)) %}
    {% endfor %}
{% endmacro %}


{# A name that is nearly that of a lacking column, in `columns` or in the source, is not passed over. #}
{% macro _check_entry_spellings(relation, own, named, headers) %}
    {% set common, amounts = tieout._entry_columns(), ['gross', 'fee', 'net'] %}
    {% set used, snippets = [], own.values() | map(attribute='sql') | select | join('\n') %}
    {% for name, options in own.items() if not options.get('sql') %}
        {% do used.append(tieout._bare_name(options.get('from', name))) %}
    {% endfor %}
    {% set ending = '(?:on|at|date|day|id|amount)$' %}
    {% for name in common if name not in own and name not in named %}
        {% set bare, cure = tieout._bare_name(name), " If there is no " ~ name ~ ", add '" ~ name ~ "': false." %}
        {% for other in named if other not in common and not tieout._mentions(snippets, other | string) and (
            tieout._is_slip_of(tieout._bare_name(other), bare)
            or modules.re.sub(ending, '', tieout._bare_name(other)) in (bare, modules.re.sub(ending, '', bare))
        ) %}
            {% do tieout._fail("columns has '" ~ other ~ "'. Did you mean '" ~ name ~ "'?" ~ cure) %}
        {% endfor %}
        {% set follows = name in amounts and amounts | select('in', own) | list | length == 2 %}
        {% for header in headers if not follows and tieout._is_slip_of(tieout._bare_name(header), bare)
            and tieout._bare_name(header) not in used and not tieout._mentions(snippets, header) %}
            {% do tieout._fail(relation.identifier ~ " has no column '" ~ name ~ "', but has '" ~ header
                ~ "'. To read that, add '" ~ name ~ "': {'from': '" ~ header ~ "'} to columns." ~ cure) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Whether two words start alike, and are equal once each has lost a letter at most. #}
{% macro _is_slip_of(word, other) %}
    {{ return(word[:1] == other[:1] and tieout._shortened(word) | select('in', tieout._shortened(other)) | list) }}
{% endmacro %}


{% macro _shortened(word) %}
    {% set words = [word] %}
    {% for at in range(word | length) %}
        {% do words.append(word[:at] ~ word[at + 1:]) %}
    {% endfor %}
    {{ return(words) }}
{% endmacro %}
