{# Finds the left side's names in the right side's texts, once for all rules. Ends in the CTE `names_<n>`, which gives
   each row of `words_<n>` its `_name`, so that rules need only ask for equal values.

   A run of the right text's words, without its spaces, must be the start of a left name. That allows for a name that is
   cut short, has lost its spaces, or has noise around it. Each right text keeps its best run. Where that is the start
   of several names, they share it as their `_short_name`. No step lists pairs of rows, so crowds cost nothing more. #}
{% macro _names_found(n, others) %}
    {%- set most_words, most_letters = 4, 40 -%}
    {%- set first, second = tieout._split_part('_own_name', ' ', 1), tieout._split_part('_own_name', ' ', 2) -%}
    {%- set is_pair = tieout._word_count('_own_name') ~ ' = 2' -%}
    {%- set spellings = [
        '_own_name',
        "_own_name || ' ' || _suffix",
        tieout._when(is_pair, second ~ " || ' ' || " ~ first),
        tieout._when(is_pair, 'substr(_own_name, 1, 1) || ' ~ "' ' || " ~ second),
        tieout._word_run('_own_name', 2, most_words),
        tieout._word_run('_own_name', 3, most_words),
        '_other_name', '_head', '_tail',
    ] + others -%}
{# Tier 1 is the name, also with its legal suffix, 2 a part of it or another order, and 3 another phrase of the row. -#}
forms_{{ n }} as (
    {{ tieout._copied('(select * from words_' ~ n ~ " where _side = 'left')", spellings | length, '_form') }}
),

spellings_{{ n }} {{ tieout._materialized() }} (
    select * from (
        select
            _n,
            _own_name,
            case when _form <= 2 then 1 when _form <= 6 then 2 else 3 end as _tier,
            case _form
                {%- for spelling in spellings %}
                when {{ loop.index }} then {{ spelling }}
                {%- endfor %}
            end as _spelling
        from forms_{{ n }}
    ) as spelt
    where length(_spelling) > 1
),

owners_{{ n }} as (
    select
        _spelling,
        _tier,
        min(_own_name) as _first_owner,
        max(_own_name) as _last_owner
    from spellings_{{ n }}
    group by _spelling, _tier
),

lengths_{{ n }} as (
    {{ tieout._copied('owners_' ~ n, 'least(length(_spelling), ' ~ most_letters ~ ')', '_length') }}
),

starts_{{ n }} {{ tieout._inlined() }} (
    select
        *,
        replace(substr(_spelling, 1, _length), ' ', '') as _run,
        (_length = length(_spelling)) as _is_whole,
        (position(' ' in substr(_spelling, 1, _length)) > 0) as _has_two_words,
        (substr(_spelling, _length + 1, 1) in (' ', '')) as _ends_a_word
    from lengths_{{ n }}
    where (_length >= 4 or _length = length(_spelling)) and substr(_spelling, _length, 1) <> ' '
),

right_phrases_{{ n }} as (
    {%- for name in ['_own_name'] + others %}
    select _n, {{ name }} as _text from words_{{ n }}
    where _side = 'right' and {{ name }} is not null
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

right_texts_{{ n }} as (
    select distinct _text from right_phrases_{{ n }}
),

cuts_{{ n }} as (
    select
        _text,
        {{ tieout._quotient('(_cut - 1)', most_words) }} + 1 as _start,
        {{ tieout._cast('(_cut - 1) % ' ~ most_words, 'integer') }} + 1 as _size
    from (
        {{ tieout._copied('right_texts_' ~ n, 'least(' ~ tieout._word_count('_text') ~ ', 20) * ' ~ most_words,
            '_cut') }}
    ) as numbered
),

runs_{{ n }} {{ tieout._materialized() }} (
    select
        _text,
        _start,
        replace({{ tieout._word_run('_text', '_start', '_size') }}, ' ', '') as _run,
        {{ tieout._word_run('_text', '_start + _size', 1) }} as _next_word
    from cuts_{{ n }}
    where _start + _size - 1 <= {{ tieout._word_count('_text') }}
),

met_starts_{{ n }} {{ tieout._materialized() }} (
    select s.* from starts_{{ n }} as s
    inner join (select distinct _run from runs_{{ n }}) as r on s._run = r._run
),

shared_starts_{{ n }} as (
    select
        _run,
        _tier,
        _is_whole,
        _has_two_words,
        _ends_a_word,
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

hits_{{ n }} as (
    select
        r._text,
        s._run,
        s._tier,
        s._is_whole,
        min(s._first_owner) over (partition by s._run, s._tier, s._is_whole) as _first_owner,
        max(s._last_owner) over (partition by s._run, s._tier, s._is_whole) as _last_owner,
        row_number() over (
            partition by r._text order by s._tier, length(s._run) desc, s._is_whole desc, r._start, s._run
        ) as _rank
    from runs_{{ n }} as r
    inner join shared_starts_{{ n }} as s on r._run = s._run
    left join later_words_{{ n }} as w on r._next_word = w._word
    left join later_words_{{ n }} as own on r._run = own._word
    where
        case
            when s._tier = 3 then r._start = 1 and (s._is_whole or s._has_two_words) and w._word is null
            when s._tier = 2 and r._start > 1 then false
            when s._has_two_words then length(s._run) > 4 and (s._is_whole or w._word is null)
            when s._tier = 2 then r._next_word = '' and s._ends_a_word
            when s._is_whole then r._start = 1 or coalesce(w._word, own._word) is null
            else r._start = 1 and (r._next_word = '' or (length(s._run) >= 8 and not s._ends_a_word))
        end
),

best_runs_{{ n }} {{ tieout._materialized() }} (
    select
        _text,
        _run,
        _tier,
        _is_whole,
        case when _first_owner = _last_owner and _tier < 3 then _first_owner else '~' || _run end as _name
    from hits_{{ n }}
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
    inner join (select distinct _run, _tier, _is_whole, _name from best_runs_{{ n }}) as b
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
    select
        _n,
        _name,
        _name as _short_name
    from (
        select
            r._n,
            b._name,
            row_number() over (partition by r._n order by b._tier, length(b._run) desc, b._name) as _rank
        from right_phrases_{{ n }} as r
        inner join best_runs_{{ n }} as b on r._text = b._text
    ) as found
    where _rank = 1
)
{%- endmacro %}
