{# The plain mistakes in what two `transactions` were given. Nearly anything ties once each unmatched row is a
   reconciling item, so these stop the match. Each query begins with `rows`. #}
{% macro _check_no_mistake(spec, stated, lines) %}
    {% set rows %}
        with both_sides as (
            select 'left' as _side, * from {{ lines.left }} where _kind is null
            union all
            select 'right' as _side, * from {{ lines.right }} where _kind is null
        ),
        counted as (
            select
                *,
                count(*) over (partition by _amount) - count(*) over (partition by _amount, _side) as _alike,
                count(*) over (partition by _amount, _side) as _copies,
                count(*) over (partition by abs(_amount))
                - count(*) over (partition by abs(_amount), _side) as _as_large
            from both_sides
        )
    {% endset %}
    {% if tieout._find_column(spec.left.columns, '_content') and tieout._find_column(spec.right.columns, '_content') %}
        {% set sides = tieout._counts_by_side(rows) %}
        {% do tieout._check_two_files(spec, *sides) if sides[1:] %}
        {% do tieout._check_one_account(spec, stated, rows) %}
        {% do tieout._check_one_leg(spec, *sides) if sides[1:] %}
        {% do tieout._check_same_signs(sides) %}
        {% do tieout._check_no_overlap(spec, stated, rows) %}
        {% do tieout._check_books_first(spec, *sides) if sides[1:] %}
        {% do tieout._check_first_row(spec, stated, rows) %}
    {% endif %}
{% endmacro %}


{# For each side that has a row, the books first: its first `file`, and how many rows meet each condition. #}
{% macro _counts_by_side(rows) %}
    {% set conditions = {
        'rows': 'true',
        'unshared': '_surplus <> 0',
        'uneven_days': '_day_sum <> 0 and _in_day = 1',
        'moving': '_amount <> 0',
        'alike': '_amount <> 0 and _alike > 0',
        'opposite': '_amount <> 0 and _as_large > _alike',
        'later': '_alike = 1 and _copies = 1 and _when > _earliest',
        'small': '_text <> upper(_text)',
        'capital': '_text <> lower(_text)',
        'cheques': tieout._matches(tieout._bank_words('_text'), tieout._cheque_word() ~ ' ?(?:no |nr )?[0-9]+'),
    } %}
    {% set query %}
        select lower(min(_file)), {{ tieout._each('count(case when @ then 1 end)', conditions.values()) | join(', ') }}
        from (
            select
                *,
                sum(case when _side = 'left' then 1 else -1 end) over (partition by _content) as _surplus,
                sum(_amount) over (partition by _side, _when) as _day_sum,
                row_number() over (partition by _side, _when order by _row) as _in_day,
                min(_when) over (partition by _amount) as _earliest
            from counted
        ) as placed
        group by _side
        order by _side
    {% endset %}
    {% set sides = [] %}
    {% for row in run_query(rows ~ query).rows %}
        {% do sides.append(dict(zip(conditions, row[1:] | map('int')), file=row[0])) %}
    {% endfor %}
    {{ return(sides) }}
{% endmacro %}


{% macro _check_two_files(spec, books, bank) %}
    {% if not (books.unshared or bank.unshared) %}
        {% do tieout._fail(spec.left.name ~ ' and ' ~ spec.right.name ~ ' have the very same lines, so one file is '
            ~ "named twice. Name the books first, and then the bank's export.") %}
    {% endif %}
{% endmacro %}


{% macro _check_one_leg(spec, books, bank) %}
    {% if books.rows > 3 and not books.uneven_days and bank.uneven_days > 1 %}
        {% do tieout._fail(tieout._naming('left', '{} adds up to nought on every day, so it has both legs of each '
            "entry. Pick the bank account's rows with {where}.", spec.left.name)) %}
    {% endif %}
{% endmacro %}


{% macro _check_same_signs(sides) %}
    {% for fewest in (sides | selectattr('moving') | sort(attribute='moving'))[:1]
        if fewest.opposite * 2 > fewest.alike * 3 and fewest.opposite * 2 >= fewest.moving
        and (fewest.opposite > 1 or fewest.moving == 1) %}
        {% do tieout._fail('the two sides have the same amounts with opposite signs, in ' ~ fewest.opposite ~ ' of '
            ~ fewest.moving ~ ' rows. Money in must be positive: name the side on which it is not with '
            ~ ('--negate left or --negate right.' if invocation_id == 'scratch' else 'negate.')) %}
    {% endfor %}
{% endmacro %}


{# Any one sign may be a habit, such as books that are written up from the statement, so it takes two. #}
{% macro _check_books_first(spec, books, bank) %}
    {% set signs = [
        books.later > 1 and books.later > bank.later * 4 and 'its rows come after their partners',
        books.small * 10 < books.capital and bank.small * 2 > bank.rows and 'it is in capitals',
        books.cheques and not bank.cheques and 'it knows cheques by their numbers alone',
        tieout._is_named_as(books.file, 'bank|statement', 'ledger|book')
            and tieout._is_named_as(bank.file, 'ledger|book', 'statement') and 'the files are named so',
    ] | select | list %}
    {% do tieout._fail('the sides seem swapped. ' ~ spec.left.name ~ " looks like the bank's export: "
        ~ signs | join(', ') ~ ". Name the books first, and then the bank's export.") if signs[1:] %}
{% endmacro %}


{% macro _is_named_as(path, pattern, unless) %}
    {% set name = path.rpartition('/')[2] %}
    {{ return(modules.re.search(pattern, name) and not modules.re.search(unless, name)) }}
{% endmacro %}


{# The books' column may name the other account of each entry. It is theirs where the bank knows one value's rows and
   not the others'. A running balance shows that the rows are of one account. #}
{% macro _check_one_account(spec, stated, rows) %}
    {% set query %}
        select _side, _account, count(*), count(case when _alike > 0 then 1 end) from counted
        where _account is not null
        group by _side, _account
        order by 4 desc, 3 desc, 2
    {% endset %}
    {% for side, accounts in run_query(rows ~ query).rows | groupby(0) if accounts[1:] and not stated.checked[side] %}
        {% set _, where, count, known = accounts[0] %}
        {% set others, others_known = accounts[1:] | sum(attribute=2), accounts[1:] | sum(attribute=3) %}
        {% if (side == 'right' and not where.startswith('heading '))
            or (known * 2 >= count and others > 1 and others_known * 5 < others) %}
            {% do tieout._fail(tieout._naming(side, '{} has the rows of {} accounts, and a statement is of one. Pick '
                'it with {where}, as in "{}". If they are one account, give it the condition true.',
                spec[side].name, accounts | length, where | replace('"', '\\"'))) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# Figures that do not fit may be those of another account's section. #}
{% macro _sections_hint(side, lines) %}
    {% set sections = run_query('select _account from ' ~ lines ~ " where _account like 'heading %'"
        ~ " and coalesce(_kind, 'balance') like '%balance' group by _account order by count(*) desc, 1").rows %}
    {{ return(tieout._naming(side, ' If its {} sections are accounts, pick one with {where}, as in "{}".',
        sections | length, sections[0][0]) if sections[1:] else '') }}
{% endmacro %}


{# Two like rows may be two transactions, if ids tell them apart or the balances confirm their sum. #}
{% macro _check_no_overlap(spec, stated, rows) %}
    {% set query %}
        select _side, min(_place), max(_place), {{ tieout._to_text('_when') }} from both_sides
        group by _side, _when, _amount, _text, case when position(_file || ':' in _id) <> 1 then _id end
        having min(_file) <> max(_file)
        order by 4 desc, 2
    {% endset %}
    {% for side, shared in run_query(rows ~ query).rows | groupby(0) if not stated.checked[side] %}
        {% set closing = stated.given.closing.get(side) %}
        {% set confirmation %}
            select case when ({{ stated.opening.get(side) }}) + sum(_amount) = {{ closing }} then 1 end from both_sides
            where _side = '{{ side }}' and _when <= {{ tieout._typed_literal(spec.as_of, 'date') }}
        {% endset %}
        {% if not (closing and (side in stated.export or side in stated.given.opening)
            and tieout._value_of(rows ~ confirmation)) %}
            {% set _, one, other, day = shared[0] %}
            {% do tieout._fail(tieout._naming(side, '{}: its files overlap up to {}, as {} is also {}. Download the '
                "period as one file, or leave one file's copies out with {where}, which can name _file. If they are "
                'two transactions, give {opening} and {closing}.', spec[side].name, day, one, other)) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# A first row in words that are not known may still be the opening balance, and would count twice. #}
{% macro _check_first_row(spec, stated, rows) %}
    {% set openings = [stated.opening.get('right'), stated.given.opening.get('left')] | select | join(', ') %}
    {% set query %}
        select _place, _text from (
            select *, row_number() over (order by _when, _file, _row) as _turn, count(*) over () as _rows
            from counted
            where _side = 'left'
        ) as books
        where _turn = 1 and _rows > 1 and _alike = 0 and _amount <> 0 and _amount in ({{ openings }})
    {% endset %}
    {% if openings and not (stated.given.closing.get('left') or stated.export.get('left', {}).get('opening') | float) %}
        {% for place, text in run_query(rows ~ query).rows %}
            {% do tieout._fail(tieout._naming('left', "{}: {} ('{}') has the amount of the opening balance. If it is "
                'that, leave it out with {where}, which can name _row, and give {opening}. If it is not, give '
                '{closing}.', spec.left.name, place, text)) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
