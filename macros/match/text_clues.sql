{# What the rows' texts and references say, as columns that rules compare. From `items` to the CTE `clued`. The first
   of `spec.texts` is match's own `text`, and any other is a rule's. #}
{% macro _clued_items(spec) %}
    {%- set texts = range(1, spec.texts | length + 1) -%}
    {%- for n in texts -%}
        {%- set others = spec.other_texts if loop.first else [] -%}
{{ tieout._row_words(n, others) }},{{ tieout._stage_end(spec, 'words_' ~ n) }}

{{ tieout._names_found(n, others) }},{{ tieout._stage_end(spec, 'names_' ~ n) }}

{% endfor -%}
{{ tieout._numbers_found() }},{{ tieout._stage_end(spec, 'numbers') }}

clued as (
    select
        i.*,
        {%- for n in texts %}
        n{{ n }}._name as _name_{{ n }},
        n{{ n }}._short_name as _short_name_{{ n }},
        w{{ n }}._own_name as _own_name_{{ n }},
        {%- endfor %}
        r._number, r._quoted_in, w1._is_reversal, w1._other_account, w1._numbered,
        coalesce(r._is_undone, false) as _is_undone,
        case when i._amount < 0 and (i._side = 'right' or w1._way <> 'card') then w1._way end as _way,
        case
            when i._amount > 0 then null
            when w1._way = 'cash' then 'cash'
            when coalesce(w1._way, w1._own_name) is not null then 'other'
        end as _cash,
        case when r._is_quoted then 'quoted' else w1._manner end as _manner,
        case
            when i._side = 'left' then w1._is_cheque or (i._amount < 0 and coalesce(r._is_cheque, false))
            {#- A cheque's number at the bank says nothing against books that keep none. #}
            else w1._is_cheque and count(case
                when
                    i._side = 'left' and i._amount < 0 and {{ tieout._matches('r._number', '[a-z]{0,6}[0-9]+') }}
                    and (w1._is_cheque or {{ tieout._matches('r._number', '[0-9]+') }})
                    then 1
            end) over () > 0
        end as _is_cheque
    from items as i
    {%- for n in texts %}
    left join words_{{ n }} as w{{ n }} on i._n = w{{ n }}._n
    left join names_{{ n }} as n{{ n }} on i._n = n{{ n }}._n
    {%- endfor %}
    left join numbers as r on i._n = r._n
)
{%- endmacro %}


{# Ends in the CTE `words_<n>`. On the left, the first column is taken for the name, and a row with no reference has the
   last long number of its text for one. `_manner` is what a day's receipts of one kind have in common. A payment with
   a plain number is taken for a cheque unless it says otherwise. A word with a digit is a name only where it is as
   short as O2, and its text has no other. #}
{% macro _row_words(n, others) %}
    {%- set first, rest, and_others = '_text_' ~ n, '_more_text_' ~ n, tieout._each(', @', others) | join -%}
    {%- set separator = '(?: - | – |[:;|/(])' -%}
    {%- set leading = "case when _side = 'left' then {0} else concat_ws(';', {0}, {1}) end".format(first, rest) -%}
    {%- set all_words, with_reference = "concat_ws(' ', _first, _rest)", "concat_ws(' ', _reference, _first, _rest)" -%}
    {%- set cheque_number = '(?:.* )?' ~ tieout._cheque_word() ~ ' ?(?:no |nr )?([0-9]+)(?: .*)?' -%}
    {%- set reference -%}
        case
            when _side = 'right' then nullif(concat_ws(' ', _reference, _first), '')
            when _reference is not null then _reference
            when _account is not null then _account
            {{ tieout._when_found(all_words, cheque_number) }}
            {{ tieout._when_found(all_words,
                '(?:.*[^0-9])?([0-9]{5,}|[03-9][0-9]{3}|1[0-8][0-9][0-9]|2[1-9][0-9][0-9])(?:[^0-9].*)?') }}
        end
    {%- endset -%}
    {%- set manner -%}
        concat_ws(' ', _reference, coalesce(_rest, case
            {%- for name, pattern in [('cheque', tieout._cheque_word() ~ 's?'), ('cash', 'cash'), ('card', 'card|pos'),
                ('deposit', 'deposit|counter|lodgement')] %}
            when {{ tieout._matches('_first', '(?:.* )?(?:' ~ pattern ~ ')(?: .*)?') }} then '{{ name }}'
            {%- endfor %}
        end))
    {%- endset -%}
    {%- set names = [tieout._layout_words('_parted'), '_short_name', tieout._layout_words('_rest')]
        + ([tieout._layout_words("concat_ws(''" ~ and_others ~ ')')] if others else []) -%}
plain_texts_{{ n }} {{ tieout._stepwise() }} (
    select
        _n, _side, _amount,
        {{ tieout._bank_words(leading) }} as _first,
        {{ tieout._bank_words(tieout._replace_all(leading, separator ~ '|[,*]', ' 0 ')) }} as _parted,
        case when _side = 'left' then {{ tieout._bank_words(rest) }} end as _rest,
        {%- for name, pattern in [('_head', separator ~ '.*'), ('_tail', '^.*' ~ separator)] %}
        case
            when _side = 'left' and {{ tieout._matches(first, '.*' ~ separator ~ '.*') }}
                then {{ tieout._bank_words(tieout._replace_all(first, pattern)) }}
        end as {{ name }},
        {%- endfor %}
        {%- for name in others %}
        {{ tieout._bank_words(name) }} as {{ name }},
        {%- endfor %}
        {{ tieout._bank_words('_raw_reference') }} as _reference
    from items
    where _outcome is null
),

ways_{{ n }} {{ tieout._stepwise() }} (
    select *, {{ tieout._way_of_paying("concat_ws(' ', _reference, _first, _rest" ~ and_others ~ ')') }} as _way
    from plain_texts_{{ n }}
),

accounts_{{ n }} {{ tieout._stepwise() }} (
    select *, {{ tieout._account_number("concat_ws(' ', _first, _rest" ~ and_others ~ ')') }} as _account
    from ways_{{ n }}
),

name_words_{{ n }} {{ tieout._stepwise() }} (
    select
        _n, _side, _amount,
        {%- for name in ['_parted', '_rest', '_head', '_tail'] + others %}
        {{ tieout._name_layout(name) }} as {{ name }},
        {%- endfor %}
        {#- Letters and digits go apart, so that INV8824 is read as INV 8824. #}
        {{ tieout._replace_all(tieout._replace_all(reference, '([a-z])([0-9])', '\\1 \\2'), '([0-9])([a-z])',
            '\\1 \\2') }} as _reference,
        case when _side = 'left' then {{ tieout._replace_all(manner, '[^a-z]+') }} end as _manner,
        case
            when _side = 'left' and {{ tieout._matches('_first',
                '.* (?:' ~ tieout._legal_words().split() | join('|') ~ ')') }}
                then {{ tieout._replace_all('_first', '^.* ') }}
        end as _suffix,
        {{ tieout._has_word(with_reference, tieout._reversal_word()) }} as _is_reversal,
        (
            _amount < 0 and case
                when _side = 'left' then {{ tieout._has_word(with_reference, tieout._cheque_word()) }}
                else {{ tieout._matches('_first', cheque_number) }}
            end
        ) as _is_cheque,
        coalesce(_way, case
            when _side = 'left' and _amount < 0 and {{ tieout._matches('_reference', '0*[0-9]{1,6}') }} then 'cheque'
        end) as _way,
        substr(_account, length(_account) - 3) as _other_account,
        {{ tieout._numbered_thing() }} as _numbered,
        case
            {{ tieout._when_found('_first', '(?:[a-z]+ ){0,2}([a-z][0-9][a-z]?|[0-9][a-z])(?: .*)?') }}
        end as _short_name
    from accounts_{{ n }}
),

words_{{ n }} {{ tieout._materialized() }} (
    select
        _n, _side, _amount, _reference, _suffix, _manner, _is_reversal, _is_cheque, _way, _other_account, _numbered,
        {{ tieout._or_bank_item(tieout._first_of(names)) }} as _own_name,
        {%- for name in ['_rest', '_head', '_tail'] + others %}
        {{ tieout._or_bank_item(tieout._layout_words(name)) }} as {{ name }},
        {%- endfor %}
        concat_ws('', _parted, _rest{{ and_others }}) as _layout
    from name_words_{{ n }}
)
{%- endmacro %}


{# The bank's fees, however they are worded, as one name, and its interest as another. #}
{% macro _or_bank_item(name) -%}
        case
            {%- for item, pattern in tieout._bank_items().items() %}
            when {{ tieout._matches(name, pattern) }} then 'bank{{ item }}'
            {%- endfor %}
            else {{ name }}
        end
{%- endmacro %}
