{# What the exports and match's options say of each side's balances. A figure that contradicts another of its export, or
   the rows, stops the model. All by side:
     export   the balance before the first row that the export's figures agree on, and whether it states the closing
     given    match's `opening` and `closing`
     opening  the balance before the first row, by the export or else as given
     checked  whether the export's figures held its rows to account #}
{% macro _stated(spec, options) %}
    {% set role = options.get('balance') and tieout._role(spec, 'balance', options.balance, true) or {} %}
    {% set given, lines, problems = tieout._given_balances(spec, options), {}, [] %}
    {% set stated = {'export': {}, 'opening': {}, 'checked': {}, 'given': given} %}
    {% for side in ('left', 'right') if role.get(side) %}
        {% do tieout._expect(tieout._is_number(role[side].type) and spec.date, 'balance', role[side].name,
            'a number column of ' ~ spec[side].name ~ ', with match given a date') %}
        {% do tieout._expect(not spec.by, 'balance', role[side].name, 'left out where by keeps accounts apart') %}
    {% endfor %}
    {% for side in ('left', 'right') if spec.date and not spec.by
        and (role.get(side) or spec.text or given.opening or given.closing) %}
        {% do lines.update({side: tieout._side_lines(spec, side, role)}) %}
        {% set found = tieout._export_figures(spec, side, lines[side], role.get(side), given) %}
        {% do problems.append(spec[side].name ~ ': ' ~ found.problem ~ tieout._sections_hint(side, lines[side]))
            if found.problem %}
        {% set opening, closing = given.opening.get(side), given.closing.get(side) %}
        {# Some of the books' reports add up their own rows from nought, which is no balance. #}
        {% set is_a_sum = side == 'left' and found.is_bare_chain and found.opening | float == 0
            and (opening or closing or options.get('carried')) %}
        {% do stated.export.update({side: found}) if found.opening and not is_a_sum %}
        {% do stated.checked.update({side: found.get('is_checked', false)}) %}
        {% set opening = stated.export.get(side, {}).get('opening') or opening or closing and tieout._figure_of(
            spec, closing ~ ' - coalesce(sum(_amount), 0)', lines[side] ~ ' where _kind is null and '
            ~ tieout._is_in_period(spec)) %}
        {% do stated.opening.update({side: opening}) if opening %}
    {% endfor %}
    {% do tieout._check_no_mistake(spec, stated, lines) if spec.text and lines %}
    {% do tieout._fail(problems | join('\n')) if problems %}
    {{ return(stated) }}
{% endmacro %}


{% macro _given_balances(spec, options) %}
    {% set given = {'opening': {}, 'closing': {}} %}
    {% for name, figures in given.items() %}
        {% for side, value in tieout._options('sides', options.get(name) or {}, name).items() if value is not none %}
            {% set digits = tieout._decimal_literal((value | string).removeprefix('-')) %}
            {% do tieout._expect(digits and digits.partition('.')[2] | length <= spec.amount_type.scale,
                tieout._naming(side, '{' ~ name ~ '}'), value, 'an amount such as 1250.00') %}
            {% do figures.update({side: ('-' if (value | string).startswith('-') else '') ~ digits}) %}
        {% endfor %}
    {% endfor %}
    {{ return(given) }}
{% endmacro %}


{# A message, with further arguments at each `{}`. It names the side's options, such as `{where}`, as the user gives
   them: by a flag to a command, and as an argument in a project. #}
{% macro _naming(side, message) %}
    {% set options = ['where', 'opening', 'closing', 'negative'] %}
    {% set names = tieout._each('--' ~ side ~ '-@' if invocation_id == 'scratch' else 'the ' ~ side ~ " side's @",
        options) %}
    {{ return(message.format(*varargs, **dict(zip(options, names)))) }}
{% endmacro %}


{% macro _figure_of(spec, expression, rows=none) %}
    {{ return(tieout._value_of('select ' ~ tieout._money_text(expression, spec.total_type)
        ~ (' from ' ~ rows if rows))) }}
{% endmacro %}


{% macro _is_in_period(spec) %}coalesce(_when <= {{ tieout._typed_literal(spec.as_of, 'date') }}, true){% endmacro %}


{# For a `from`: a side's transactions, whose `_kind` is NULL also where their amount is zero, and the rows that state a
   figure. #}
{% macro _side_lines(spec, side, role) %}
    {%- set input, id = spec[side], tieout._column_text(spec.id[side]) -%}
    {%- set is_report = tieout._find_column(input.columns, '_content') -%}
    {%- set kind = tieout._when("(_outcome = 'dropped' and _reason <> 'no amount') or _reason = 'wrong total'",
        '_reason') if '_reason' in input.own else tieout._null_text() -%}
    (
        select
            {{ tieout._as_date(spec.date[side]) }} as _when,
            {{ tieout._money(spec, spec.amount, side) }} as _amount,
            {{ tieout._money(spec, role, side) if role.get(side)
                else tieout._cast('null', spec.amount_type) }} as _balance,
            {%- if '_row' in input.own and '_file' in input.own %}
            {{ tieout._to_text('_file') }} as _file,
            _row{{ ' * 2 + case when _is_added then 1 else 0 end' if is_report }} as _row,
            'row ' || {{ tieout._to_text('_row') }} || ' of ' || {{ tieout._to_text('_file') }} as _place,
            {%- else %}
            {{ tieout._to_text("''") }} as _file,
            cast(null as bigint) as _row,
            {{ id }} as _place,
            {%- endif %}
            {{ kind }} as _kind,
            {%- for name in ('_account', '_content', '_detail') %}
            {{ name if is_report else tieout._null_text() }} as {{ name }},
            {%- endfor %}
            {{ id }} as _id,
            {{ tieout._one_line(spec.text[side] if spec.text else []) }} as _text
        from {{ input.relation }}
        where {{ tieout._identifier(spec.amount[side].name) }} is not null or {{ kind }} is not null
    ) as side_lines
{%- endmacro %}


{# Each figure implies an opening balance, or one of several where its place leaves a doubt. They must share one. #}
{% macro _export_figures(spec, side, lines, column, given) %}
    {% set cure = 'A row is missing, repeated, unreadable or has the wrong sign: export it again.' %}
    {% set moves = 'select * from ' ~ lines ~ ' where _kind is null' %}
    {% set chain = tieout._followed_balance(moves, spec.amount_type) if column else {'openings': [], 'stated': 0} %}
    {% if chain.fault %}
        {{ return({'problem': 'the running balance does not add up on {place}. It is {stated} there, and the rows '
            'before give {found}. '.format(**chain.fault) ~ cure}) }}
    {% elif spec.currency and tieout._varies(tieout._identifier(spec.currency[side].name), spec[side].relation,
        '_outcome is null' if spec[side].own else 'true') %}
        {{ return({}) }}
    {% endif %}
    {% for place, detail in run_query('select _place, _detail from ' ~ lines
        ~ " where _kind = 'wrong total' order by _file, _row limit 1").rows %}
        {{ return({'problem': 'in ' ~ place ~ ', ' ~ detail ~ '. ' ~ (tieout._naming(side,
            'For Cr or Dr, give {negative}. Otherwise leave it out with {where}, which can name _row.')
            if detail.endswith('read') else cure)}) }}
    {% endfor %}
    {% set found, ends = {'openings': [], 'is_bare_chain': chain.openings != []}, [] %}
    {% for opening in chain.openings %}
        {% do found.openings.append(tieout._figure_of(spec, opening)) %}
    {% endfor %}
    {% for _, readings in run_query(tieout._implied_openings(spec, side, lines, given)).rows | groupby(0) %}
        {% set _, place, kind, figure, _, _ = readings[0] %}
        {% set own = readings | map(attribute=4) | list %}
        {% set shared = found.openings | select('in', own) | list if found.openings else own %}
        {% if not shared %}
            {{ return({'problem': tieout._naming(side, '{} states {} of {}, where its other figures and rows give {}. '
                ~ cure ~ (" If that is a later day's balance, give {closing}." if kind == 'undated balance'),
                place, 'the ' ~ kind if kind.startswith(('opening', 'closing')) else 'a balance', figure,
                tieout._figure_of(spec, '({}) - ({}) + ({})'.format(figure, own[0], found.openings[0])))}) }}
        {% endif %}
        {% do found.update(openings=shared, is_bare_chain=found.is_bare_chain and kind == 'total') %}
        {% do ends.append(readings[own.index(shared[0])][5] | int) %}
    {% endfor %}
    {% set runs_to_end = column and found.openings and tieout._runs_to_end(spec, moves, found.openings[0]) %}
    {{ return({
        'opening': found.openings | first | default(none),
        'basis': 'the running balance' if runs_to_end else "the export's closing balance" if 1 in ends else none,
        'is_checked': chain.stated > 1 or (0 in ends and (1 in ends or runs_to_end is true)),
        'is_bare_chain': found.is_bare_chain,
    }) }}
{% endmacro %}


{# Whether the running balance takes in the period's last row: it states the closing on that day, or goes on later. #}
{% macro _runs_to_end(spec, moves, opening) %}
    {% set query %}
        with moves as ({{ moves }}),
        ending as (
            select max(_when) as _last, ({{ opening }}) + coalesce(sum(_amount), 0) as _closing from moves
            where {{ tieout._is_in_period(spec) }}
        )
        select count(*) from moves cross join ending
        where
            _balance is not null
            and (coalesce(_when > _last, _last is null) or (_balance = _closing and coalesce(_when = _last, true)))
    {% endset %}
    {{ return(tieout._value_of(query) | int > 0) }}
{% endmacro %}
