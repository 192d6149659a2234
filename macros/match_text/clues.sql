{# What the rows' texts and references say, as columns that rules compare. From `items` to the CTE `clued`. The first
   of `spec.texts` is match's own `text`, and any other is a rule's. #}
{% macro _clued_items(spec) %}
    {#- A cheque's number at the bank says nothing against books that keep none. -#}
    {%- set has_cheque_numbers = "count(case when i._side = 'left' and i._amount < 0 and "
        ~ tieout._matches('r._number', '[a-z]{0,6}[0-9]+') ~ ' and (w1._is_cheque or '
        ~ tieout._matches('r._number', '[0-9]+') ~ ') then 1 end) over () > 0' -%}
    {%- set items = [] -%}
    {%- for text in spec.texts -%}
        {%- set n, others = loop.index, spec.other_texts if loop.first else [] -%}
        {%- do items.extend(tieout._each('n' ~ n ~ '.@ as @_' ~ n, ['_name', '_short_name'])) -%}
        {%- do items.append('w' ~ n ~ '._own_name as _own_name_' ~ n) -%}
{{ tieout._row_words(n, others) }},{{ tieout._stage_end(spec, 'words_' ~ n) }}

{{ tieout._names_found(n, others) }},{{ tieout._stage_end(spec, 'names_' ~ n) }}

{% endfor -%}
    {%- if spec.texts -%}
        {%- do items.extend(['r._number', 'r._quoted_in', 'w1._is_reversal',
            "case when r._is_quoted then 'quoted' else w1._manner end as _manner",
            tieout._case([("i._side = 'left'", 'w1._is_cheque or (i._amount < 0 and coalesce(r._is_cheque, false))')],
                'w1._is_cheque and ' ~ has_cheque_numbers) ~ ' as _is_cheque']) -%}
{{ tieout._numbers_found() }},{{ tieout._stage_end(spec, 'numbers') }}

{% endif -%}
clued as (
    select {{- '\n        ' if items else ' ' }}{{ tieout._list(['i.*'] + items) }}
    from items as i
    {%- for n in range(1, spec.texts | length + 1) %}
    left join words_{{ n }} as w{{ n }} on i._n = w{{ n }}._n
    left join names_{{ n }} as n{{ n }} on i._n = n{{ n }}._n
    {%- endfor %}
    {%- if spec.texts %}
    left join numbers as r on i._n = r._n
    {%- endif %}
)
{%- endmacro %}


{% macro _clue_columns(spec) %}
    {% set columns = ['_number', '_quoted_in', '_manner', '_is_reversal', '_is_cheque'] if spec.texts else [] %}
    {% for n in range(1, spec.texts | length + 1) %}
        {% do columns.extend(tieout._each('@_' ~ n, ['_name', '_short_name', '_own_name'])) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Ends in the CTE `words_<n>`. On the left, the first column is taken for the name, and a row with no reference has the
   last long number of its text for one. `_manner` is what a day's receipts of one kind have in common. #}
{% macro _row_words(n, others) %}
    {%- set first, rest = '_text_' ~ n, '_more_text_' ~ n -%}
    {%- set separator = '(?: - | – |[:;|/(])' -%}
    {%- set has_phrases = "_side = 'left' and " ~ tieout._matches(first, '.*' ~ separator ~ '.*') -%}
    {%- set all_words, with_reference = "concat_ws(' ', _first, _rest)", "concat_ws(' ', _reference, _first, _rest)" -%}
    {%- set suffix = '.* (?:' ~ tieout._legal_words() | join('|') ~ ')' -%}
    {%- set long_number = '^(?:.*[^0-9])?([0-9]{5,}|[03-9][0-9]{3}|1[0-8][0-9][0-9]|2[1-9][0-9][0-9])(?:[^0-9].*)?$' -%}
    {%- set cheque_number = '^(?:.* )?' ~ tieout._cheque_word() ~ ' ?(?:no |nr )?([0-9]+)(?: .*)?$' -%}
    {%- set names = ['_first', '_rest']
        + (["nullif(concat_ws(' ', " ~ others | join(', ') ~ "), '')"] if others else []) -%}
    {%- set in_text = [] -%}
    {%- for pattern in (cheque_number, long_number) -%}
        {%- do in_text.append((tieout._matches(all_words, pattern[1:-1]),
            tieout._replace_all(all_words, pattern, '\\1'))) -%}
    {%- endfor -%}
plain_texts_{{ n }} {{ tieout._stepwise() }} (
    select
        _n,
        _side,
        _amount,
        {{ tieout._bank_words("case when _side = 'left' then " ~ first ~ " else concat_ws(' ', " ~ first ~ ', ' ~ rest
            ~ ') end') }} as _first,
        case when _side = 'left' then {{ tieout._bank_words(rest) }} end as _rest,
        {%- for name, pattern in [('_head', separator ~ '.*'), ('_tail', '^.*' ~ separator)] %}
        {{ tieout._when(has_phrases, tieout._bank_words(tieout._replace_all(first, pattern))) }} as {{ name }},
        {%- endfor %}
        {%- for name in others %}
        {{ tieout._bank_words(name) }} as {{ name }},
        {%- endfor %}
        {{ tieout._bank_words('_raw_reference') }} as _reference
    from items
    where _outcome is null
),

name_words_{{ n }} {{ tieout._stepwise() }} (
    select
        _n,
        _side,
        _amount,
        {%- for name in ['_first', '_rest', '_head', '_tail'] + others %}
        {{ tieout._name_words(name) }} as {{ name }},
        {%- endfor %}
        {{ tieout._reference_pieces(tieout._case([
            ("_side = 'right'", "nullif(concat_ws(' ', _reference, _first), '')"),
            ('_reference is not null', '_reference'),
        ] + in_text)) }} as _reference,
        case when _side = 'left' then {{ tieout._replace_all("concat_ws(' ', _reference, coalesce(_rest, "
            ~ tieout._manner_words('_first') ~ '))', '[^a-z]+') }} end as _manner,
        {{ tieout._when("_side = 'left' and " ~ tieout._matches('_first', suffix),
            tieout._replace_all('_first', '^.* ')) }} as _suffix,
        {{ tieout._matches(with_reference, '(?:.* )?' ~ tieout._reversal_word() ~ '(?:[ 0-9].*)?') }} as _is_reversal,
        (
            _amount < 0 and {{ tieout._case([("_side = 'left'",
                tieout._matches(with_reference, '(?:.* )?' ~ tieout._cheque_word() ~ '(?:[ 0-9].*)?'))],
                tieout._matches('_first', cheque_number[1:-1]), none) }}
        ) as _is_cheque
    from plain_texts_{{ n }}
),

words_{{ n }} {{ tieout._materialized() }} (
    select
        _n,
        _side,
        _amount,
        {{ tieout._or_bank_item(tieout._first_of(names)) }} as _own_name,
        {{ tieout._or_bank_item('_rest') }} as _other_name,
        {%- for name in ['_head', '_tail'] + others %}
        {{ tieout._or_bank_item(name) }} as {{ name }},
        {%- endfor %}
        _reference,
        _suffix,
        _manner,
        _is_reversal,
        _is_cheque
    from name_words_{{ n }}
)
{%- endmacro %}


{# Where one text holds both the payer and how they paid, the latter. #}
{% macro _manner_words(words) %}
    {% set branches = [] %}
    {% for name, pattern in {'cheque': tieout._cheque_word() ~ 's?', 'cash': 'cash', 'card': 'card|pos',
        'deposit': 'deposit|counter|lodgement'}.items() %}
        {% do branches.append((tieout._matches(words, '(?:.* )?(?:' ~ pattern ~ ')(?: .*)?'), "'" ~ name ~ "'")) %}
    {% endfor %}
    {{ return(tieout._case(branches, depth=none)) }}
{% endmacro %}
