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
        {%- do items.extend(['r._number', 'r._quoted_in', 'coalesce(r._is_undone, false) as _is_undone',
            'w1._is_reversal', 'w1._other_account', 'w1._numbered',
            "case when i._amount < 0 and (i._side = 'right' or w1._way <> 'card') then w1._way end as _way",
            tieout._case([('i._amount > 0', 'null'), ("w1._way = 'cash'", "'cash'"),
                ('coalesce(w1._way, w1._own_name) is not null', "'other'")]) ~ ' as _cash',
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
    {% set columns = ['_number', '_quoted_in', '_manner', '_is_reversal', '_is_cheque', '_is_undone', '_way',
        '_cash', '_other_account', '_numbered'] if spec.texts else [] %}
    {% for n in range(1, spec.texts | length + 1) %}
        {% do columns.extend(tieout._each('@_' ~ n, ['_name', '_short_name', '_own_name'])) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Ends in the CTE `words_<n>`. On the left, the first column is taken for the name, and a row with no reference has the
   last long number of its text for one. `_manner` is what a day's receipts of one kind have in common. A payment with
   a plain number is taken for a cheque unless it says otherwise. A word with a digit is a name only where it is as
   short as O2, and its text has no other. #}
{% macro _row_words(n, others) %}
    {%- set first, rest = '_text_' ~ n, '_more_text_' ~ n -%}
    {%- set separator = '(?: - | – |[:;|/(])' -%}
    {%- set has_phrases = "_side = 'left' and " ~ tieout._matches(first, '.*' ~ separator ~ '.*') -%}
    {%- set leading = "case when _side = 'left' then " ~ first ~ " else concat_ws(';', " ~ first ~ ', ' ~ rest
        ~ ') end' -%}
    {%- set all_words, with_reference = "concat_ws(' ', _first, _rest)", "concat_ws(' ', _reference, _first, _rest)" -%}
    {%- set suffix = '.* (?:' ~ tieout._legal_words() | join('|') ~ ')' -%}
    {%- set long_number = '^(?:.*[^0-9])?([0-9]{5,}|[03-9][0-9]{3}|1[0-8][0-9][0-9]|2[1-9][0-9][0-9])(?:[^0-9].*)?$' -%}
    {%- set cheque_number = '^(?:.* )?' ~ tieout._cheque_word() ~ ' ?(?:no |nr )?([0-9]+)(?: .*)?$' -%}
    {%- set names = tieout._each(tieout._layout_words('@'), ['_parted', '_rest']
        + (["concat_ws('', " ~ others | join(', ') ~ ')'] if others else [])) -%}
    {%- set short_name = '(?:[a-z]+ ){0,2}([a-z][0-9][a-z]?|[0-9][a-z])(?: .*)?' -%}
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
        {{ tieout._bank_words(leading) }} as _first,
        {{ tieout._bank_words(tieout._replace_all(leading, separator ~ '|[,*]', ' 0 ')) }} as _parted,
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

ways_{{ n }} {{ tieout._stepwise() }} (
    select
        *,
        {{ tieout._way_of_paying("concat_ws(' ', " ~ (['_reference', '_first', '_rest'] + others) | join(', ')
            ~ ')') }} as _way
    from plain_texts_{{ n }}
),

accounts_{{ n }} {{ tieout._stepwise() }} (
    select
        *,
        {{ tieout._account_number("concat_ws(' ', " ~ (['_first', '_rest'] + others) | join(', ') ~ ')') }} as _account
    from ways_{{ n }}
),

name_words_{{ n }} {{ tieout._stepwise() }} (
    select
        _n,
        _side,
        _amount,
        {%- for name in ['_parted', '_rest', '_head', '_tail'] + others %}
        {{ tieout._name_layout(name) }} as {{ name }},
        {%- endfor %}
        {{ tieout._reference_pieces(tieout._case([
            ("_side = 'right'", "nullif(concat_ws(' ', _reference, _first), '')"),
            ('_reference is not null', '_reference'),
            ('_account is not null', '_account'),
        ] + in_text)) }} as _reference,
        case when _side = 'left' then {{ tieout._replace_all("concat_ws(' ', _reference, coalesce(_rest, "
            ~ tieout._manner_words('_first') ~ '))', '[^a-z]+') }} end as _manner,
        {{ tieout._when("_side = 'left' and " ~ tieout._matches('_first', suffix),
            tieout._replace_all('_first', '^.* ')) }} as _suffix,
        {{ tieout._has_word(with_reference, tieout._reversal_word()) }} as _is_reversal,
        (
            _amount < 0 and {{ tieout._case([("_side = 'left'", tieout._has_word(with_reference,
                tieout._cheque_word()))], tieout._matches('_first', cheque_number[1:-1]), none) }}
        ) as _is_cheque,
        coalesce(_way, case when _side = 'left' and _amount < 0 and {{ tieout._matches('_reference',
            '0*[0-9]{1,6}') }} then 'cheque' end) as _way,
        substr(_account, length(_account) - 3) as _other_account,
        {{ tieout._numbered_thing() }} as _numbered,
        {{ tieout._when(tieout._matches('_first', short_name), tieout._replace_all('_first', '^' ~ short_name ~ '$',
            '\\1')) }} as _short_name
    from accounts_{{ n }}
),

words_{{ n }} {{ tieout._materialized() }} (
    select
        _n,
        _side,
        _amount,
        {{ tieout._or_bank_item(tieout._first_of(names[:1] + ['_short_name'] + names[1:])) }} as _own_name,
        {%- for name in ['_rest', '_head', '_tail'] + others %}
        {{ tieout._or_bank_item(tieout._layout_words(name)) }} as {{ name }},
        {%- endfor %}
        concat_ws('', {{ (['_parted', '_rest'] + others) | join(', ') }}) as _layout,
        _reference,
        _suffix,
        _manner,
        _is_reversal,
        _is_cheque,
        _way,
        _other_account,
        _numbered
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
