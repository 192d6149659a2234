{# Expressions that turn a text into words, and that look into those. #}

{# Lower case, with one space for each run of punctuation, since banks change both. Only the whole words in 2,000
   characters count, as a text is copied for each of its phrases. #}
{% macro _words(text) %}
    {%- set between =
        '[\\x{0001}-\\x{002F}\\x{003A}-\\x{0040}\\x{005B}-\\x{0060}\\x{007B}-\\x{00BF}\\x{2000}-\\x{206F}]+' -%}
    {%- set start = 'substr(' ~ text ~ " || ' ', 1, 2000)" -%}
    nullif(trim({{ tieout._replace_all(tieout._lower(start), between ~ '|[^ ]+$', ' ') }}), '')
{%- endmacro %}


{# The same, spelt as a bank that knows only A to Z might. #}
{% macro _bank_words(text) %}
    {% set letters = "replace(translate({}, {}), 'ß', 'ss')".format(tieout._lower(text), tieout._literals(
        ["àáâãäåçčćèéêëěìíîïłñńòóôõöøřšśùúûüýžźż'’", 'aaaaaaccceeeeeiiiilnnoooooorssuuuuyzzz'])) %}
    {{ return(tieout._words(tieout._replace_all(letters, '([aou])e', '\\1'))) }}
{% endmacro %}


{# Of such words, those that may be a name, each with a space after it. Where a name must end there is a 0 for what
   stood there, or a 1 for a legal suffix too long to be a state's code. Spaces are doubled first, as neighbouring
   matches cannot share one. #}
{% macro _name_layout(words) %}
    {% set legal = tieout._legal_words().split() %}
    {% set suffixes = legal | reject('in', ['mrs', 'miss']) | selectattr('2', 'defined') | list %}
    {% set others = tieout._banking_words().split() + legal | reject('in', suffixes) | list %}
    {% set steps = ["'0 ' || replace(" ~ words ~ ", ' ', '  ') || ' '"] %}
    {% for pattern, replacement in [
        ('([a-z]{4})\\d[a-z0-9]*', '\\1  0'),
        ('[a-z]*\\d[a-z0-9]*', '0'),
        (' (?:' ~ suffixes | join('|') ~ ') ', ' 1 '),
        (' (?:' ~ others | join('|') ~ ') ', ' 0 '),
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
{% macro _layout_words(layout) -%}
    nullif(trim(replace(replace({{ layout }}, '0 ', ''), '1 ', '')), '')
{%- endmacro %}


{% macro _has_word(words, pattern) -%}
    {{ tieout._matches(words, '(?:.* )?(?:' ~ pattern ~ ')(?:[ 0-9].*)?') }}
{%- endmacro %}


{# The `when` of a case that takes a part of the words, if the whole of them fits the pattern. #}
{% macro _when_found(words, pattern, part='\\1', condition=none) -%}
    when {{ condition ~ ' and ' if condition }}{{ tieout._matches(words, pattern) }} then {{
        tieout._replace_all(words, '^' ~ pattern ~ '$', part) }}
{%- endmacro %}


{% macro _word_count(words) -%}
    (length({{ words }}) - length(replace({{ words }}, ' ', '')) + 1)
{%- endmacro %}


{# A query for each of `rows` with each `_phrase` of its `words`, which has `_size` of them from the one at `_start`. #}
{% macro _phrases(rows, words, most_words, last_start) %}
    {%- set count = tieout._word_count(words) -%}
    select
        *,
        {{ tieout._word_run(words, '_start', '_size') }} as _phrase
    from (
        select
            *,
            {{ tieout._quotient('(_cut - 1)', most_words) }} + 1 as _start,
            {{ tieout._cast('(_cut - 1) % ' ~ most_words, 'integer') }} + 1 as _size
        from ({{ tieout._copied(rows, 'least({}, {}) * {}'.format(count, last_start, most_words), '_cut') }}) as copies
    ) as cuts
    where _start + _size - 1 <= {{ count }}
{%- endmacro %}
