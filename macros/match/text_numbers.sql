{# Finds the left side's references in the right side's texts, whatever their prefixes, leading zeros and punctuation.
   Ends in the CTE `numbers`, with a row for each row that has or quotes one:
     _number     the reference, in one spelling on both sides
     _quoted_in  the one right row that quotes this reference among others
     _is_quoted  whether any right row quotes it, and `_is_cheque` whether as a cheque's number
     _is_undone  whether another right row quotes it with the opposite amount #}
{% macro _numbers_found() %}
    {%- set digits, last = tieout._each("nullif(trim(leading '0' from @), '')", [
        tieout._replace_all('_number', '[^0-9]'),
        tieout._replace_all('_reference', '^(?:.*[^0-9])?(\\d+)[^0-9]*$', '\\1')]) -%}
    {%- set cheque = tieout._cheque_word() -%}
references_1 {{ tieout._materialized() }} (
    select _n, _amount, _reference, _own_name, _is_cheque, _way, {{ tieout._plain_reference('_reference') }} as _number
    from words_1
    where _side = 'left' and {{ tieout._matches('_reference', '.*\\d.*') }}
),

reference_keys as (
    select
        _amount,
        _number,
        case _form
            when 1 then _number
            when 2 then {{ digits }}
            when 3 then case when length({{ last }}) >= 3 then {{ last }} end
        end as _key
    from ({{ tieout._copied('references_1', 3, '_form') }}) as forms
),

right_references as (
    select _n, _amount, _reference from words_1
    where _side = 'right' and _reference is not null
),

quotes as (
    select
        _n, _amount,
        {{ tieout._plain_reference('_phrase') }} as _key,
        (
            _size = 1 and {{ tieout._matches(tieout._word_run("'- - ' || _reference", '_start', 2),
                '(?:[^ ]+ {0}|{0} (?:no|nr|number|paid))'.format(cheque)) }}
        ) as _is_cheque_number,
        (
            ({{ tieout._matches('_phrase', '[a-z ]*0*[1-9][0-9]{3,}') }}
                and not {{ tieout._matches('_phrase', '(?:19|20)[0-9][0-9]') }})
            or {{ tieout._matches('_phrase', '[a-z]+ [0-9]+(?: [0-9]+)?') }}
        ) as _is_telling
    from ({{ tieout._phrases('right_references', '_reference', 3, 200) }}) as phrases
    where {{ tieout._matches('_phrase', '.*[0-9].*') }}
),

{# A short number, or one like a year, counts only where the amounts agree or it is a cheque's. -#}
sightings {{ tieout._materialized() }} (
    select
        q._n, q._amount, q._key, q._is_cheque_number,
        coalesce(a._number, k._number) as _number,
        (a._number is not null) as _has_the_amount
    from quotes as q
    inner join (
        select _key, case when min(_number) = max(_number) then min(_number) end as _number
        from reference_keys
        group by _key
    ) as k on q._key = k._key
    left join (
        select _key, _amount, case when min(_number) = max(_number) then min(_number) end as _number
        from reference_keys
        group by _key, _amount
    ) as a on q._key = a._key and q._amount = a._amount
    where
        (length(q._key) >= 3 or q._is_cheque_number)
        and (a._number is not null or (k._number is not null and (q._is_telling or q._is_cheque_number)))
){{ tieout._heavy('sightings') }},

referents as (
    select
        r._number,
        sign(r._amount) as _sign,
        min(r._own_name) as _own_name,
        min(n._name) as _name,
        max(n._short_name) as _short_name,
        max(case when r._is_cheque then 2 when r._way = 'cheque' then 1 else 0 end) as _as_cheque
    from references_1 as r
    left join names_1 as n on r._n = n._n
    group by r._number, sign(r._amount)
),

{# Wording that comes with the number and the amount of three rows is the bank's own, in whatever language. -#}
wordings as (
    select w._own_name from sightings as s
    inner join words_1 as w on s._n = w._n
    where s._has_the_amount
    group by w._own_name
    having count(distinct s._number) >= 3
),

{# Shops, tills and cards have numbers too. So a short, bare number yields to a text that says it is something else.
   `_as_cheque` is 2 for a row that says it is a cheque, and 1 for one that looks it. -#}
quoted {{ tieout._materialized() }} (
    select s.* from sightings as s
    inner join words_1 as w on s._n = w._n
    left join names_1 as n on s._n = n._n
    left join referents as l on s._number = l._number and sign(s._amount) = l._sign
    left join wordings as o on w._own_name = o._own_name
    where
        case
            when n._name in (l._name, l._short_name) then true
            when l._as_cheque > 0 and w._way = 'transfer' and s._key = w._other_account then false
            when s._is_cheque_number or not {{ tieout._matches('s._key', '[0-9]+') }} then true
            when l._as_cheque > 0 and w._way in ('cash', 'card') then false
            when length(s._key) > 6 then true
            when l._as_cheque > 0 and {{ tieout._has_word('w._reference', cheque) }} then true
            when l._as_cheque = 2 and w._way = 'transfer' then false
            when w._own_name is null or l._own_name is null then true
            when w._way in ('cash', 'card') then false
            when l._as_cheque < 2 and {{ tieout._has_word('w._reference', tieout._invoice_word()) }} then true
            else s._amount > 0 or (n._name is null and (l._as_cheque = 0 or o._own_name is not null))
        end
),

quoting {{ tieout._materialized() }} (
    select
        *,
        case when min(_number) over (partition by _n) <> max(_number) over (partition by _n) then _n end as _among,
        min(_amount) over (partition by _number, abs(_amount))
        <> max(_amount) over (partition by _number, abs(_amount)) as _is_undone,
        row_number() over (partition by _n order by _has_the_amount desc, length(_number) desc, _number) as _rank
    from quoted
){{ tieout._heavy('quoting') }},

numbers as (
    select
        r._n, r._number, q._quoted_in,
        (q._number is not null) as _is_quoted,
        (q._cheques > 0) as _is_cheque,
        false as _is_undone
    from references_1 as r
    left join (
        select
            _number,
            case when min(_among) = max(_among) then min(_among) end as _quoted_in,
            count(case when _is_cheque_number then 1 end) as _cheques
        from quoting
        group by _number
    ) as q on r._number = q._number
    union all
    select _n, _number, _among, false, false, _is_undone from quoting
    where _rank = 1
)
{%- endmacro %}


{% macro _plain_reference(pieces) -%}
    {{ tieout._replace_all('replace(' ~ pieces ~ ", ' ', '')", '(^|[a-z])0+([0-9])', '\\1\\2') }}
{%- endmacro %}
