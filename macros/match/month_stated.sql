{# What the exports and match's options say of each side's balances. A figure that contradicts another of its export, or
   the rows, stops the model. All by side:
     export   the balance before the first row that the export's figures agree on, and whether it states the closing
     given    match's `opening` and `closing`
     opening  the balance before the first row, by the export or else as given
     checked  whether the export's figures held its rows to account #}
{% macro _stated(spec, options) %}
    {% set role = options.get('balance') and tieout._role(spec, 'balance', options.balance, true) or {} %}
    {% set stated = {'export': {}, 'opening': {}, 'checked': {}, 'given': tieout._given_balances(spec, options)} %}
    {% set lines, problems = {}, [] %}
    {% for side in ('left', 'right') if role.get(side) %}
        {% do tieout._expect(tieout._is_number(role[side].type) and spec.date, 'balance', role[side].name,
            'a number column of ' ~ spec[side].name ~ ', with match given a date') %}
        {% do tieout._expect(not spec.by, 'balance', role[side].name, 'left out where by keeps accounts apart') %}
    {% endfor %}
    {% for side in ('left', 'right') if spec.date and not spec.by
        and (role.get(side) or spec.text or stated.given.opening or stated.given.closing) %}
        {% do lines.update({side: tieout._side_lines(spec, side, role)}) %}
        {% set found = tieout._export_figures(spec, side, lines[side], role.get(side), stated.given) %}
        {% do problems.append(found.problem ~ tieout._sections_hint(side, lines[side])) if found.problem %}
        {% set opening, closing = stated.given.opening.get(side), stated.given.closing.get(side) %}
        {# Some of the books' reports add up their own rows from nought, which is no balance. #}
        {% set is_a_sum = side == 'left' and found.is_bare_chain and found.opening | float == 0
            and (opening or closing or options.get('carried')) %}
        {% do stated.export.update({side: found}) if found.opening and not is_a_sum %}
        {% do stated.checked.update({side: found.get('is_checked', false)}) %}
        {% set opening = stated.export.get(side, {}).get('opening') or opening or closing and tieout._figure_of(
            spec, closing ~ ' - coalesce(sum(_amount), 0)', '(' ~ lines[side] ~ ') as lines where _kind is null and '
            ~ 'coalesce(_when <= ' ~ tieout._typed_literal(spec.as_of, 'date') ~ ', true)') %}
        {% do stated.opening.update({side: opening}) if opening %}
    {% endfor %}
    {% do tieout._check_no_mistake(spec, stated, lines) if spec.text and lines %}
    {% do tieout._fail(problems | join('\n')) if problems %}
    {{ return(stated) }}
{% endmacro %}


{% macro _given_balances(spec, options) %}
    {% set given = {'opening': {}, 'closing': {}} %}
    {% for name, figures in given.items() %}
        {% do tieout._check_options(name, options.get(name) or {}, ['left', 'right']) %}
        {% for side, value in (options.get(name) or {}).items() if value is not none %}
            {% set digits = tieout._decimal_literal((value | string).removeprefix('-')) %}
            {% do tieout._expect(digits and digits.partition('.')[2] | length <= spec.amount_type.scale,
                tieout._option_name(name, side), value, 'an amount such as 1250.00') %}
            {% do figures.update({side: ('-' if (value | string).startswith('-') else '') ~ digits}) %}
        {% endfor %}
    {% endfor %}
    {{ return(given) }}
{% endmacro %}


{# As the user gives it: by a flag to a command, and as an argument in a project. #}
{% macro _option_name(name, side) %}
    {{ return('--' ~ side ~ '-' ~ name if invocation_id == 'scratch' else "the " ~ side ~ " side's " ~ name) }}
{% endmacro %}


{% macro _figure_of(spec, expression, rows) %}
    {{ return(tieout._value_of('select ' ~ tieout._money_text(expression, tieout._decimal(38, spec.amount_type.scale))
        ~ ' from ' ~ rows)) }}
{% endmacro %}


{# A side's transactions, whose `_kind` is NULL also where their amount is zero, and the rows that state a figure. #}
{% macro _side_lines(spec, side, role) %}
    {% set input = spec[side] %}
    {% set is_report = tieout._find_column(input.columns, '_content') %}
    {% set has_kind = "(_outcome = 'dropped' and _reason <> 'no amount') or _reason = 'wrong total'" %}
    {% set has_files = '_row' in input.own and '_file' in input.own %}
    {% set query %}
        select
            {{ tieout._as_date(spec.date[side]) }} as _when,
            {{ tieout._money(spec, spec.amount, side) }} as _amount,
            {{ tieout._money(spec, role, side) if role.get(side)
                else tieout._cast('null', spec.amount_type) }} as _balance,
            {{ tieout._cast('_file' if has_files else "''", 'text') }} as _file,
            {{ ('_row * 2 + case when _is_added then 1 else 0 end' if is_report else '_row') if has_files
                else 'cast(null as bigint)' }} as _row,
            {{ "'row ' || " ~ tieout._cast('_row', 'text') ~ " || ' of ' || " ~ tieout._cast('_file', 'text')
                if has_files else tieout._as_text(tieout._identifier(spec.id[side].name), spec.id[side].type)
            }} as _place,
            {{ tieout._when(has_kind, '_reason') if '_reason' in input.own else tieout._null_text() }} as _kind,
            {{ tieout._as_text(tieout._identifier(spec.id[side].name), spec.id[side].type) }} as _id,
            {{ tieout._one_line(spec.text[side] if spec.text else []) }} as _text,
            {{ '_account, _content, _detail' if is_report else tieout._named([tieout._null_text()] * 3,
                ['_account', '_content', '_detail']) | join(', ') }}
        from {{ input.relation }}
        where {{ tieout._identifier(spec.amount[side].name) }} is not null
            {{- ' or ' ~ has_kind if '_reason' in input.own }}
    {% endset %}
    {{ return(query) }}
{% endmacro %}


{# Each figure implies an opening balance, or one of several where its place leaves a doubt. They must share one. #}
{% macro _export_figures(spec, side, lines, column, given) %}
    {% set name = spec[side].name %}
    {% set cure = 'A row is missing, repeated, unreadable or has the wrong sign: export it again.' %}
    {% set moves = 'select * from (' ~ lines ~ ') as lines where _kind is null' %}
    {% set chain = tieout._followed_balance(moves, spec.amount_type) if column else {'openings': []} %}
    {% if chain.get('problem') %}
        {{ return({'problem': name ~ ': the running balance does not add up on ' ~ chain.fault.place ~ '. It is '
            ~ chain.fault.stated ~ ' there, and the rows before give ' ~ chain.fault.found ~ '. ' ~ cure}) }}
    {% elif spec.currency and tieout._varies(tieout._identifier(spec.currency[side].name), spec[side].relation,
        '_outcome is null' if spec[side].own else 'true') %}
        {{ return({}) }}
    {% endif %}
    {% for place, detail in run_query('select _place, _detail from (' ~ lines
        ~ ") as lines where _kind = 'wrong total' order by _file, _row limit 1").rows %}
        {% set cure = 'For Cr or Dr, give ' ~ tieout._option_name('negative', side) ~ '. Otherwise leave it out with '
            ~ tieout._option_name('where', side) ~ ', which can name _row.' if detail.endswith('read') else cure %}
        {{ return({'problem': name ~ ': in ' ~ place ~ ', ' ~ detail ~ '. ' ~ cure}) }}
    {% endfor %}
    {% set found = {'openings': [], 'is_bare_chain': chain.openings != []} %}
    {% for opening in chain.openings %}
        {% do found.openings.append(tieout._figure_of(spec, opening, '(select 1 as one) as once')) %}
    {% endfor %}
    {% set ends = [] %}
    {% for _, readings in run_query(tieout._implied_openings(spec, side, lines, given)).rows | groupby(0) %}
        {% set _, place, kind, figure, _, _ = readings[0] %}
        {% set own = readings | map(attribute=4) | list %}
        {% set shared = found.openings | select('in', own) | list if found.openings else own %}
        {% if not shared %}
            {% set what = 'the ' ~ kind if kind.startswith(('opening', 'closing')) else 'a balance' %}
            {% set rows_give = tieout._figure_of(spec, '(' ~ figure ~ ') - (' ~ own[0] ~ ') + (' ~ found.openings[0]
                ~ ')', '(select 1 as one) as once') %}
            {{ return({'problem': name ~ ': ' ~ place ~ ' states ' ~ what ~ ' of ' ~ figure
                ~ ', where its other figures and rows give ' ~ rows_give ~ '. ' ~ cure
                ~ (" If that is a later day's balance, give " ~ tieout._option_name('closing', side) ~ '.'
                if kind == 'undated balance' else '')}) }}
        {% endif %}
        {% do found.update({'openings': shared, 'is_bare_chain': found.is_bare_chain and kind == 'total'}) %}
        {% do ends.append(readings[own.index(shared[0])][5] | int) %}
    {% endfor %}
    {% set runs_to_end = column and found.openings and tieout._runs_to_end(spec, moves, found.openings[0]) %}
    {{ return({
        'opening': found.openings | first | default(none),
        'basis': 'the running balance' if runs_to_end else "the export's closing balance" if 1 in ends else none,
        'is_checked': chain.get('stated', 0) > 1 or (0 in ends and (1 in ends or runs_to_end is true)),
        'is_bare_chain': found.is_bare_chain,
    }) }}
{% endmacro %}


{# Whether the running balance takes in the period's last row: it states the closing on that day, or goes on later. #}
{% macro _runs_to_end(spec, moves, opening) %}
    {% set query %}
        with moves as ({{ moves }}),
        ending as (
            select max(_when) as _last, ({{ opening }}) + coalesce(sum(_amount), 0) as _closing from moves
            where coalesce(_when <= {{ tieout._typed_literal(spec.as_of, 'date') }}, true)
        )
        select count(*) from moves cross join ending
        where
            _balance is not null
            and (coalesce(_when > _last, _last is null) or (_balance = _closing and coalesce(_when = _last, true)))
    {% endset %}
    {{ return(tieout._value_of(query) | int > 0) }}
{% endmacro %}
