{# Finds the journal's entries among the books' rows that no rule has matched, so that none is proposed twice. Equal
   amounts are never enough: the row must speak of the entry, and name no other party. From the CTE `twinned`, of
   which the columns `kept` stay as they are, to the CTE `with_postings`. #}
{% macro _with_postings(spec, kept) %}
    {%- set in_this_month, in_closed_month = tieout._posting_rules() -%}
{{ tieout._entries_and_postings(spec) }},{{ tieout._stage_end(spec, 'journal_words') }}

{{ tieout._single_postings() }},{{ tieout._stage_end(spec, 'single_postings') }}

{{ tieout._joint_postings() }},

posted as (
    select _entry, _posting as _match, _is_gap from all_postings
    union distinct
    select _posting as _entry, _posting as _match, _is_gap from all_postings
),

with_postings as (
    select
        {{ tieout._list(tieout._each('t.@', kept)) }},
        case when p._match is null then t._outcome end as _outcome,
        coalesce(p._match, t._match) as _match,
        coalesce(t._rule, case
            when p._is_gap then '{{ in_closed_month }}' when not p._is_gap then '{{ in_this_month }}'
        end) as _rule,
        (t._is_open and p._match is null) as _is_open,
        (t._is_twin and p._match is null) as _is_twin,
        case when p._match is null then t._doubt end as _doubt
    from twinned as t
    left join posted as p on coalesce(t._match, t._n) = p._entry
)
{%- endmacro %}


{# What a bookkeeper writes of each `_kind` of entry, or of any. As in the vocabulary, a word that is missing here can
   cost a match but cannot make a wrong one. #}
{% macro _posting_words() %}
    {{ return(dict(tieout._bank_items(),
        difference='diff(?:erences?)?|writeoff|(?:write|written) off|(?:short|over|under)(?:fall|paid|payment)?|'
            ~ 'rounding|discount|transpos[a-z]+|correct(?:ion|ed)?|error|typo',
        duplicate='duplicate[ds]?|double|twice|' ~ tieout._reversal_word(),
        any='journal|jnl|je|adj(?:ust(?:ments?)?)?|rec|recon(?:cil[a-z]+)?|suspense|unidentified|unallocated|buchung',
    )) }}
{% endmacro %}


{# The CTE `journal_words`. A row has a `_kind` if the journal would propose it, or the difference of its match, and
   `_may_post` if it is an open row of the books. `_party` is what its first text names, and `_names` all of them. #}
{% macro _entries_and_postings(spec) %}
    {%- set whole = 'over (partition by coalesce(_match, _n))' -%}
    {%- set is_gap = tieout._is_opening_difference() if spec.carried else 'false' -%}
    {%- set words = tieout._posting_words() -%}
    {%- set idle = words.values() | list + ['general|entries|items?|(?:record|post|book|enter)(?:ed|ing)?|per|as|'
        ~ 'statement|month|end|last|prior|expenses?|sundry|various|other|off'] -%}
    {%- set texts = {'_party': ['_text_1'], '_names': ['_text_1', '_more_text_1'], '_asides': spec.other_texts} -%}
    {%- set kept = '_entry, _amount, _effect, _day, _since, _number, _name_1, _is_cheque, _raw_reference' -%}
journal_rows as (
    select
        *,
        coalesce(_match, _n) as _entry,
        sum(case when _side = 'left' then -_amount else _amount end) {{ whole }} as _effect,
        min(_day) {{ whole }} as _since,
        row_number() over (partition by coalesce(_match, _n) order by _side, _n) as _member
    from twinned
    where (_outcome is null and (_match is not null or _decision_action is null)) or {{ is_gap }}
),

journal_texts {{ tieout._stepwise() }} (
    select
        {{ kept }},
        {{ tieout._as_one_key(spec.block) }} as _block,
        case
            when _match is not null{{ ' or ' ~ tieout._is_carried_difference() if spec.carried }} then 'difference'
            when _is_twin and _side = 'left' then 'duplicate'
            when _side = 'left' then null
            when _own_name_1 in ('bankfees', 'bankinterest') then substr(_own_name_1, 5)
            else 'other'
        end as _kind,
        (_side = 'left' and _match is null) as _may_post,
        {{ is_gap }} as _is_gap,
        {{ '_is_carried' if spec.carried else 'false' }} as _is_old,
        coalesce(_raw_reference, {{ tieout._replace_all(tieout._without_month(tieout._as_text('_id', spec.id_type)),
            ' difference$') }}) as _cited_as,
        {%- for name, columns in texts.items() %}
        {{ tieout._bank_words("concat_ws(' ', " ~ (columns + [tieout._null_text()]) | join(', ') ~ ')') }}
            as {{ name }},
        {%- endfor %}
        {{ tieout._bank_words('_raw_reference') }} as _reference
    from journal_rows
    where _member = 1 and _effect <> 0
),

journal_words {{ tieout._materialized() }} (
    select
        {{ kept }}, _block, _kind, _may_post, _is_gap, _is_old, _cited_as,
        _names as _description,
        {%- set said = "concat_ws(' ', _reference, _names, _asides)" %}
        {%- for kind, pattern in words.items() %}
        {{ tieout._has_word(said, pattern) }} as _says_{{ kind }},
        {%- endfor %}
        (
            {{ tieout._matches(said, '(?:.* )?bank (?:' ~ words.fees ~ '|' ~ words.interest ~ ')(?: .*)?') }}
            or {{ tieout._is_true(tieout._matches('_party', '.* bank')) }}
        ) as _says_bank,
        {%- for name in texts %}
        {{ tieout._layout_words(tieout._name_layout(tieout._replace_all("' ' || " ~ name ~ " || ' '",
            '(?: (?:' ~ idle | join('|') ~ '))+ ', ' '))) }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from journal_texts
)
{%- endmacro %}


{# How surely the row `p` is a posting of the entry `e`, from 1 down to 4; NULL if it is not. #}
{% macro _posting_evidence() %}
    {%- set has = "coalesce(position((' ' || {1} || ' ') in (' ' || {0} || ' ')) > 0, false)" -%}
    {%- set name = 'coalesce(e._party, e._names)' -%}
    {%- set speaks -%}
        (p._says_any or case e._kind
            when 'fees' then p._says_fees
            when 'interest' then p._says_interest
            when 'difference' then p._says_difference or p._says_fees
            when 'duplicate' then p._says_duplicate
            else false
        end)
    {%- endset -%}
    {%- set is_named = '(' ~ has.format('p._names', name) ~ ' or p._names = ' ~ tieout._split_part(name, ' ', 1)
        ~ ' or (e._names is not null and p._name_1 = e._name_1))' -%}
case
            when p._is_gap then 4
            when
                p._is_cheque and e._kind <> 'difference'
                and not coalesce(p._number = e._number, e._is_cheque and coalesce(p._number, e._number) is null)
                then null
            when
                p._party is not null and not {{ has.format('e._names', 'p._party') }}
                and not ({{ speaks }} and {{ has.format('p._party', name) }} and p._party = p._names)
                and not {{ tieout._is_true('e._names is not null and p._name_1 = e._name_1') }}
                then case
                    when
                        e._kind in ('fees', 'interest') and p._says_bank and {{ speaks }}
                        and coalesce(p._name_1 in ('~bankfees', '~bankinterest'), true)
                        then 3
                end
            when p._number <> e._number and not {{ speaks }} then null
            when
                {{ has.format('p._description', 'e._description') }} and (e._names is not null or p._names is null)
                and (e._kind <> 'duplicate' or {{ speaks }} or p._description = e._description)
                then 1
            when (p._raw_reference = e._cited_as or p._number = e._number) and (p._names is null or {{ is_named }})
                then 1
            when {{ is_named }} and ({{ speaks }} or (e._kind = 'difference' and p._number is null)) then 2
            when p._says_bank and e._kind in ('fees', 'interest') and {{ speaks }} then 3
            when p._names is null and (p._asides is null or p._says_any or p._says_bank) and {{ speaks }} then 3
        end
{%- endmacro %}


{# The CTE `single_postings`. Equal entries take their postings in order of date. Over 200 of one amount are a crowd
   that is not listed in pairs. A row on the entry's own day comes before a later one that says as much. #}
{% macro _single_postings() -%}
posting_pairs as (
    select *, min(_doubt) over (partition by _posting) as _least_for_posting from (
        select
            e._entry, e._kind, e._since, p._entry as _posting, p._day, p._is_gap,
            {{ tieout._posting_evidence() }} * 2 + case when p._day = e._since then 0 else 1 end as _doubt,
            max(case when p._day >= e._since then 1 else 0 end) over (partition by p._entry) as _has_earlier
        from (
            select *, count(*) over (partition by _block, _effect) as _crowd from journal_words
            where _kind is not null
        ) as e
        inner join journal_words as p on e._block = p._block and e._effect = p._amount and e._entry <> p._entry
        where p._may_post and e._crowd <= 200 and not (p._is_gap and p._day < e._since)
    ) as weighed
    where _doubt is not null and _has_earlier = 1
),

best_pairs as (
    select * from (
        select *, min(_doubt) over (partition by _entry) as _least_for_entry from posting_pairs
        where _doubt = _least_for_posting
    ) as by_entry
    where _doubt = _least_for_entry
){{ tieout._heavy('best_pairs') }},

pairs_in_turn as (
    select
        *,
        row_number() over (partition by _posting order by _since, _entry) as _entry_turn,
        row_number() over (partition by _entry order by _day, _posting) as _posting_turn,
        (
            min(_kind) over (partition by _posting) = max(_kind) over (partition by _posting)
            or count(*) over (partition by _posting) <= count(*) over (partition by _entry)
        ) as _is_clear
    from best_pairs
),

single_postings as (
    select _entry, _posting, _is_gap from (
        select *, count(*) over (partition by _entry) + count(*) over (partition by _posting) as _uses
        from pairs_in_turn
        where _entry_turn = _posting_turn and _is_clear and _day >= _since
    ) as paired
    where _uses = 2 and _entry not in (select _posting from best_pairs)
)
{%- endmacro %}


{# Several entries as one row: all that it may stand for, or else the only choice of them that has its amount. Each of
   up to 12 is a `_lot` to choose from, and of more, those of one kind and month are. Of equal lots the oldest go first.
   Ends in the CTE `all_postings`. #}
{% macro _joint_postings() %}
    {%- set is_taken = tieout._cast('floor(_way / power(2, _lot - @))', 'integer') ~ ' % 2 = 1' -%}
    {%- set taken, previous = tieout._each(is_taken, ['1', '2']) -%}
unposted as (
    select j.* from journal_words as j
    left join (select _entry from single_postings union distinct select _posting from single_postings) as s
        on j._entry = s._entry
    where s._entry is null
){{ tieout._heavy('unposted') }},

pooled as (
    select
        *,
        dense_rank() over (
            partition by _posting
            order by _kind, _is_old, case when _pool <= 12 then _effect end, case when _pool <= 12 then _entry end
        ) as _lot
    from (
        select
            p._entry as _posting, p._amount, p._is_gap, e._entry, e._kind, e._is_old, e._effect,
            count(*) over (partition by p._entry) as _pool
        from (
            select *, row_number() over (order by _is_gap desc, length(coalesce(_names, '')), _entry) as _turn
            from unposted
            where _may_post and _kind is null
                and (_is_gap or {{ tieout._each('_says_@', tieout._posting_words()) | join(' or ') }})
        ) as p
        inner join unposted as e on p._block = e._block and p._day >= e._since
        where
            p._turn <= 20 and e._kind is not null
            and ({{ tieout._posting_evidence() }} is not null or position(e._description in p._description) > 0)
    ) as possible
),

lots as (
    select
        _posting, _amount, _lot,
        sum(_effect) as _sum,
        count(*) as _size,
        max(_lot) over (partition by _posting) as _lots,
        coalesce(sum(_effect) = lag(sum(_effect)) over (partition by _posting, _kind order by _lot), false) as _repeats
    from pooled
    group by _posting, _amount, _lot, _kind
),

fitting_ways as (
    select
        _posting,
        _way,
        (_way = power(2, _lots) - 1) as _is_all,
        count(*) over (partition by _posting) as _fits
    from ({{ tieout._copied('lots', tieout._cast('power(2, _lots) - 1', 'integer'), '_way') }}) as ways
    where {{ taken }}
    group by _posting, _amount, _lots, _way
    having sum(_sum) = _amount and sum(_size) > 1 and count(case when _repeats and not {{ previous }} then 1 end) = 0
),

joint_postings as (
    select e._entry, e._posting, e._is_gap, count(*) over (partition by e._entry) as _uses
    from pooled as e
    inner join fitting_ways as w on e._posting = w._posting
    where (w._is_all or w._fits = 1) and {{ taken }}
){{ tieout._heavy('joint_postings') }},

{# A difference is also mended by reversing the wrong row, and entering the right one. -#}
corrections as (
    select
        e._entry,
        r._entry as _reversal,
        p._entry as _correction,
        count(*) over (partition by e._entry) + count(*) over (partition by r._entry)
        + count(*) over (partition by p._entry) as _uses
    from unposted as e
    inner join unposted as r on e._block = r._block and e._party = r._party and e._since <= r._day
    inner join unposted as p on r._block = p._block and r._party = p._party and e._effect - r._amount = p._amount
    where
        e._kind = 'difference' and r._may_post and p._may_post and e._since <= p._day and r._amount * p._amount < 0
        and (r._amount = -e._amount or (e._is_old and r._amount < 0))
        and e._entry not in (select _entry from joint_postings)
){{ tieout._heavy('corrections') }},

all_postings as (
    select _entry, _posting, _is_gap from single_postings
    union all
    select _entry, _posting, _is_gap
    from (select *, max(_uses) over (partition by _posting) as _most_uses from joint_postings) as counted
    where _most_uses = 1
    union all
    select _entry, _reversal, false from corrections where _uses = 3
    union all
    select _correction, _reversal, false from corrections where _uses = 3
)
{%- endmacro %}


{% macro _posting_rules() %}
    {{ return(['posted from the journal', 'posted in the closed month']) }}
{% endmacro %}
