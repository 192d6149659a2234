{# Finds the left side's names in the right side's texts, once for all rules. Ends in the CTE `names_<n>`, which gives
   each row of `words_<n>` its `_name`, so that rules need only ask for equal values.

   A run of the right text's words, without its spaces, must be the start of a left name. That allows for a name that is
   cut short, has lost its spaces, or has noise around it. Each right text keeps its best run. Where that is the start
   of several names, they share it as their `_short_name`. No step lists pairs of rows, so crowds cost nothing more.

   Where the text and the name go on differently, the text is of another firm, and has a `_name` that starts with ! and
   that no left row has. #}
{% macro _names_found(n, others) %}
    {%- set most_words, most_letters = 4, 40 -%}
    {%- set first, second = tieout._split_part('_own_name', ' ', 1), tieout._split_part('_own_name', ' ', 2) -%}
    {%- set if_pair = 'case when ' ~ tieout._word_count('_own_name') ~ " = 2 then {} || ' ' || {} end" -%}
    {%- set spellings = [
        '_own_name', "_own_name || ' ' || _suffix",
        if_pair.format(second, first), if_pair.format('substr(_own_name, 1, 1)', second),
        tieout._word_run('_own_name', 2, most_words), tieout._word_run('_own_name', 3, most_words),
        '_rest', '_head', '_tail',
    ] + others -%}
{# Tier 1 is the name, also with its legal suffix, 2 a part of it or another order, and 3 another phrase of the row. -#}
spellings_{{ n }} {{ tieout._materialized() }} (
    select * from (
        select
            _n, _own_name, _suffix,
            replace({{ tieout._replace_all('_layout', '^[01 ]*([^01]*).*$', '\\1') }}, ' ', '') as _lead,
            case when _form <= 2 then 1 when _form <= 6 then 2 else 3 end as _tier,
            case _form
                {%- for spelling in spellings %}
                when {{ loop.index }} then {{ spelling }}
                {%- endfor %}
            end as _spelling
        from (
            {{ tieout._copied('(select * from words_' ~ n ~ " where _side = 'left')", spellings | length, '_form') }}
        ) as forms
    ) as spelt
    where length(_spelling) > 1
),

owners_{{ n }} as (
    select
        _spelling,
        _tier,
        min(_lead) as _lead,
        max(_suffix) as _suffix,
        min(_own_name) as _first_owner,
        max(_own_name) as _last_owner
    from spellings_{{ n }}
    group by _spelling, _tier
),

starts_{{ n }} {{ tieout._inlined() }} (
    select
        *,
        replace(substr(_spelling, 1, _length), ' ', '') as _run,
        (_length = length(_spelling)) as _is_whole,
        (position(' ' in substr(_spelling, 1, _length)) > 0) as _has_two_words,
        (substr(_spelling, _length + 1, 1) in (' ', '')) as _ends_a_word
    from ({{ tieout._copied('owners_' ~ n, 'least(length(_spelling), ' ~ most_letters ~ ')', '_length') }}) as lengths
    where (_length >= 4 or _length = length(_spelling)) and substr(_spelling, _length, 1) <> ' '
),

{# Two lesser phrases that agree, such as a category on each side, are no name. -#}
right_phrases_{{ n }} as (
    {%- for name in ['_own_name'] + others %}
    select _n, {{ name }} as _text, _layout, {{ 3 if loop.first else 2 }} as _last_tier from words_{{ n }}
    where _side = 'right' and {{ name }} is not null
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

right_texts_{{ n }} as (
    select distinct _text, _layout from right_phrases_{{ n }}
),

runs_{{ n }} {{ tieout._materialized() }} (
    select
        _text, _layout, _start, _size,
        replace(_phrase, ' ', '') as _run,
        {{ tieout._word_run('_text', '_start + _size', 1) }} as _next_word
    from ({{ tieout._phrases('right_texts_' ~ n, '_text', most_words, 20) }}) as phrases
),

met_starts_{{ n }} {{ tieout._materialized() }} (
    select s.* from starts_{{ n }} as s
    inner join (select distinct _run from runs_{{ n }}) as r on s._run = r._run
),

shared_starts_{{ n }} as (
    select
        _run, _tier, _is_whole, _has_two_words, _ends_a_word,
        max(_suffix) as _suffix,
        {#- What is left of the name, if it goes on with another word. A plural's s is no cut. #}
        min(case
            when _run <> _lead and {{ tieout._matches('substr(_spelling, _length + 1)', 's? .+') }}
                then trim(substr(_spelling, _length + 1))
            else ''
        end) as _remainder,
        min(_first_owner) as _first_owner,
        max(_last_owner) as _last_owner
    from met_starts_{{ n }}
    group by _run, _tier, _is_whole, _has_two_words, _ends_a_word
),

{# Where a text goes on with a word that other names have, it names another party, as Granite Catering does. -#}
later_words_{{ n }} as (
    select distinct {{ tieout._split_part('_spelling', ' ', 1) }} as _word
    from spellings_{{ n }}
    where _tier = 2
),

meetings_{{ n }} {{ tieout._materialized() }} (
    select
        s.*, r._text, r._layout, r._start, r._size, r._next_word,
        ' ' || {{ tieout._word_run('r._text', 'r._start + r._size - 1', 2) }} || ' ' as _seam,
        (w._word is not null) as _goes_on_as_others
    from runs_{{ n }} as r
    inner join shared_starts_{{ n }} as s on r._run = s._run
    left join later_words_{{ n }} as w on r._next_word = w._word
    left join later_words_{{ n }} as own on r._run = own._word
    where
        case
            when s._tier = 3 then r._start = 1 and (s._is_whole or s._has_two_words) and w._word is null
            when s._tier = 2 and r._start > 1 then false
            when s._has_two_words then length(s._run) > 4
            when s._tier = 2 then r._next_word = '' and s._ends_a_word
            when s._is_whole then r._start = 1 or coalesce(w._word, own._word) is null
            else r._start = 1 and (r._next_word = '' or (length(s._run) >= 8 and not s._ends_a_word))
        end
){{ tieout._heavy('meetings_' ~ n) }},

{# A word that the bank puts after several names, or after this one where there is no doubt, is an aside such as
   a town. -#}
asides_{{ n }} as (
    select _next_word as _word, min(_first_owner) as _one, max(_first_owner) as _another from meetings_{{ n }}
    where _tier = 1 and _has_two_words and _remainder = '' and not _goes_on_as_others
    group by _next_word
),

hits_{{ n }} as (
    select
        m.*,
        min(m._first_owner) over (partition by m._run, m._tier, m._is_whole) as _least_owner,
        max(m._last_owner) over (partition by m._run, m._tier, m._is_whole) as _greatest_owner,
        case
            when m._next_word = '' or position(m._seam in m._layout) = 0 then false
            {#- Acme Ltd is not Acme Leasing Ltd, though Acme may be. #}
            when m._is_whole
                then m._suffix is not null and (m._goes_on_as_others or position(m._seam || '1' in m._layout) > 0)
            when m._goes_on_as_others then m._has_two_words
            when m._remainder = '' or a._one <> a._another or a._one = m._first_owner then false
            {#- If the two go on alike, a longer run decides. Without vowels, SVCS may stand for Services. #}
            when position(m._next_word in m._remainder) = 1 then m._size < {{ most_words }}
            when {{ tieout._matches('m._next_word', '.+[aeiou].*|[aeiou]..?') }} then true
            else m._remainder not like {{ tieout._replace_all('m._next_word', '(.)', '\\1%') }}
        end as _is_other
    from meetings_{{ n }} as m
    left join asides_{{ n }} as a on m._next_word = a._word
),

best_runs_{{ n }} {{ tieout._materialized() }} (
    select
        _text, _layout, _run, _tier, _is_whole, _is_other,
        case
            when _is_other then '!' || _text
            when _least_owner = _greatest_owner and _tier < 3 then _least_owner
            else '~' || _run
        end as _name
    from (
        select
            *,
            row_number() over (
                partition by _text, _layout order by _is_other, _tier, length(_run) desc, _is_whole desc, _start, _run
            ) as _rank
        from hits_{{ n }}
    ) as ranked
    where _rank = 1
),

names_of_spellings_{{ n }} as (
    select
        s._spelling,
        s._tier,
        count(case when substr(b._name, 1, 1) <> '~' then 1 end) as _own_runs,
        max(case when substr(b._name, 1, 1) = '~' then b._name end) as _longest,
        min(case when substr(b._name, 1, 1) = '~' then b._name end) as _shortest
    from met_starts_{{ n }} as s
    inner join (select distinct _run, _tier, _is_whole, _name from best_runs_{{ n }} where not _is_other) as b
        on s._run = b._run and s._tier = b._tier and s._is_whole = b._is_whole
    group by s._spelling, s._tier
),

names_{{ n }} as (
    select
        r._n,
        case
            when sum(s._own_runs) > 0 then min(r._own_name)
            else coalesce(max(case when s._tier = 1 then s._longest end), max(s._longest))
        end as _name,
        coalesce(min(s._shortest), min(r._own_name)) as _short_name
    from spellings_{{ n }} as r
    inner join names_of_spellings_{{ n }} as s on r._spelling = s._spelling and r._tier = s._tier
    group by r._n
    union all
    select _n, _name, _name as _short_name from (
        select
            r._n,
            b._name,
            row_number() over (partition by r._n order by b._is_other, b._tier, length(b._run) desc, b._name)
                as _rank
        from right_phrases_{{ n }} as r
        inner join best_runs_{{ n }} as b on r._text = b._text and r._layout = b._layout and b._tier <= r._last_tier
    ) as found
    where _rank = 1
)
{%- endmacro %}
