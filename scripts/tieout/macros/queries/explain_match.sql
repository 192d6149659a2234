{% macro _match_question(matched, node) %}
    {% set record = tieout._match_record(matched, node) %}
    {% do tieout._expect(not record or 'rules' in record, matched.identifier, 'from an earlier tieout',
        'built again') %}
    {{ return(record and dict(record, key=[{'name': record.id.name, 'type': tieout._type('text')}])) }}
{% endmacro %}


{# The rows with this id and the others of their matches; and for each that is open, the rule that came `nearest`. #}
{% macro _explained_match(record, matched, key) %}
    {% set id = tieout._as_text('_id', record.id_type) %}
    {% set is_asked = id ~ ' = ' ~ tieout._literal(key[0]) %}
    {% set shown = tieout._numbered_names('_show_', record.show) %}
    {% set rows %}
        select
            _side as side, {{ id }} as id, coalesce({{ is_asked }}, false) as is_asked,
            {{ tieout._aliased('_file', 'file') }}, {{ tieout._aliased('_row', 'row') }},
            {{ tieout._aliased(tieout._cast('_date', 'text'), 'date') }},
            {{ tieout._cast('_amount', 'text') }} as amount,
            {{ tieout._aliased("concat_ws(' ', " ~ ([tieout._null_text()] + shown) | join(', ') ~ ')', 'text') }},
            _outcome as outcome, _reason as reason, _decision_status as decision_status
        from {{ matched }}
        where {{ is_asked }} or _match in (select _match from {{ matched }} where {{ is_asked }})
    {% endset %}
    {{ return({'rows': rows, 'nearest': tieout._nearest_rows(record, matched, is_asked),
        'terms': tieout._terms_by_rule(record), 'drift': []}) }}
{% endmacro %}


{# For an open row, the one-to-one rule and the other side's row that came nearest, and what `failed`, a line each. A
   row that `is_asked` meets every other. With no such condition, each row meets its neighbours. #}
{% macro _nearest_rows(record, matched, is_asked=none) %}
    {% set rules, own = [], [] %}
    {% set tried = {'rule': [], 'unmet': [], 'failures': [], 'are_seen': [], 'clues': [], 'is_akin': []} %}
    {% for rule in record.rules if not (rule.group or rule.combine or rule.offset or 'false' in rule.needs) %}
        {% set place = loop.index %}
        {% do rules.append(rule) %}
        {% do own.extend([tieout._is_seen(rule) ~ ' as _is_seen_' ~ place,
            (rule.within.day if rule.within else 0) ~ ' as _at_' ~ place]) %}
        {% for name, value in tieout._failures_under(record, rule, place).items() %}
            {% do tried[name].append(('p._try = ' ~ place, value)) %}
        {% endfor %}
    {% endfor %}
    {% set nearest %}
        with open_rows as (
            select
                m.*, {{ own | join(', ') }}, {{ tieout._as_text('_id', record.id_type) }} as _text_id,
                {{ is_asked or 'true' }} as _is_asked, row_number() over (order by _amount, _day, _n) as _turn
            from {{ matched }} as m
            where _outcome = 'open'
        ),
        {%- if is_asked %}
        pairs as (
            select t._turn, o._turn as _other
            from open_rows as t
            inner join open_rows as o on t._is_asked and t._side <> o._side
        ),
        {%- else %}
        {{ tieout._neighbouring_pairs(record, rules) }},
        {%- endif %}
        tries as (
            select
                t._n, t._side as side, t._reason, o._text_id as other_id, p._try,
                {%- for name, branches in tried.items() %}
                {{ tieout._case(branches, depth=4) }} as _{{ name }},
                {%- endfor %}
                t._amount = o._amount as _are_equal,
                abs(t._amount - o._amount) + coalesce(abs(t._day - o._day), 0) / 1e3 as _gap
            from ({{ tieout._copied('pairs', rules | length, '_try') }}) as p
            inner join open_rows as t on p._turn = t._turn
            inner join open_rows as o on p._other = o._turn
        ),
        ranked as (
            select tries.*, row_number() over (
                partition by _n
                order by
                    case when _failures = 0 and not _are_seen then 1 else _failures end,
                    case when _are_seen then _clues else 0 end desc, _gap, _try,
                    {{ tieout._exact('other_id', tieout._type('text')) }}
            ) as _nearness
            from tries
            where _are_equal or {{ '_is_akin' if not is_asked else '_clues > 0' if record.rules[1:] else 'true' }}
        )
        select
            {{ '_n, _are_equal, ' if not is_asked }}side, _rule as {{ tieout._identifier('rule') }}, other_id,
            case
                when _failures > 0 or (_are_seen and _reason = 'ambiguous') then _unmet
                else 'the rule passes over one of the two'
            end as failed
        from ranked
        where _nearness = 1
    {% endset %}
    {{ return(rules and nearest) }}
{% endmacro %}


{# The CTE `pairs`: each row with the other side's next below and next above in amount and date, among those that share
   what a rule asks for. So a crowd of alike rows is never listed in pairs. #}
{% macro _neighbouring_pairs(record, rules) %}
    {%- set kinds, clues = [], [] -%}
    {%- for on in [[]] + rules | map(attribute='on') | list if on not in kinds -%}
        {%- do kinds.extend([on, record.block + on] if record.currency or record.by else [on]) -%}
    {%- endfor -%}
    {%- for columns in kinds if columns -%}
        {%- do clues.append(('_kind = ' ~ loop.index,
            tieout._one_text(tieout._each(tieout._cast('@', 'text'), columns)))) -%}
    {%- endfor -%}
        neighbours as (
            select
                _turn
                {%- for name, nearest, order in [('_below', 'max', 'asc'), ('_above', 'min', 'desc')] %},
                case
                    {%- for side in ('left', 'right') %}
                    when _side <> '{{ side }}' then {{ nearest }}(case when _side = '{{ side }}' then _turn end)
                        over (partition by _kind, _clue order by _turn {{ order }} rows unbounded preceding)
                    {%- endfor %}
                end as {{ name }}
                {%- endfor %}
            from (
                select _turn, _side, _kind, {{ tieout._case(clues, depth=4) if clues else "''" }} as _clue
                from ({{ tieout._copied('open_rows', kinds | length, '_kind') }}) as copies
            ) as clued
        ),
        pairs as (
            select distinct _turn, case when _way = 1 then _below else _above end as _other
            from ({{ tieout._copied('neighbours', 2, '_way') }}) as ways
        )
{%- endmacro %}


{# How the rows `t` and `o` fare under a rule. They are akin if they share its clues, or else its amount. #}
{% macro _failures_under(record, rule, place) %}
    {%- set failures = [
        ('abs(t._amount - o._amount) > ' ~ (rule.tolerance or 0),
            "'the amounts differ by ' || " ~ tieout._cast('abs(t._amount - o._amount)', 'text')),
    ] -%}
    {%- for column in record.block + rule.on -%}
        {%- set is_optional = column in record.block + rule.plain_on -%}
        {%- set differs = 't.@ is distinct from o.@' ~ ('' if is_optional else ' or t.@ is null') -%}
        {%- do failures.append((tieout._each(differs, [column])[0],
            tieout._literal('they do not share ' ~ tieout._column_in_words(record, column)))) -%}
    {%- endfor -%}
    {%- if rule.find -%}
        {%- set words = tieout._each("' ' || @." ~ rule.find.alias ~ " || ' '", ['t', 'o']) -%}
        {%- do failures.append(("coalesce(case when t._side = '" ~ rule.find.text_side ~ "' then position(("
            ~ words | reverse | join(') in (') ~ ')) else position((' ~ words | join(') in (') ~ ')) end, 0) = 0',
            "'the reference is not in the text'")) -%}
    {%- endif -%}
    {%- set clues = failures[1 + record.block | length:] -%}
    {%- if rule.within -%}
        {%- do failures.append(('coalesce(abs(t._at_' ~ place ~ ' - o._at_' ~ place ~ ') > ' ~ rule.within.days
            ~ ', true)',
            "'the dates are ' || coalesce(" ~ tieout._cast('abs(t._day - o._day)', 'text') ~ ", 'unknown') || "
            ~ tieout._literal(' days apart, and the right one must be ' ~ rule.within.shown))) -%}
    {%- endif -%}
    {%- set cases, counts = [], [] -%}
    {%- for condition, words in failures -%}
        {%- do cases.append(tieout._when(condition, words)) -%}
        {%- do counts.append(tieout._case([(condition, '1')], '0', none)) -%}
    {%- endfor -%}
    {{ return({
        'rule': tieout._literal(rule.name),
        'unmet': 'concat_ws(' ~ ([tieout._literal('\n')] + cases) | join(', ') ~ ')',
        'failures': counts | join(' + '),
        'are_seen': 't._is_seen_' ~ place ~ ' and o._is_seen_' ~ place,
        'clues': clues | length,
        'is_akin': 't._is_seen_' ~ place ~ ' and o._is_seen_' ~ place ~ ' and not ('
            ~ (clues or failures[:1]) | map('first') | join(' or ') ~ ')',
    }) }}
{% endmacro %}


{# What each rule asks for, in words. #}
{% macro _terms_by_rule(record) %}
    {% set said = {} %}
    {% for rule in record.rules %}
        {% set terms = ['amounts that cancel' if rule.offset else 'sums that agree' if rule.group or rule.combine
            else 'amounts within ' ~ rule.tolerance if rule.tolerance else 'equal amounts'] %}
        {% for column in rule.on %}
            {% do terms.append(tieout._column_in_words(record, column) ~ ' in common') %}
        {% endfor %}
        {% do terms.append("the one's reference in the other's text") if rule.find %}
        {% do terms.append('no name on the ' ~ rule.unnamed) if rule.unnamed %}
        {% do terms.append('a date ' ~ rule.within.shown) if rule.within %}
        {% do terms.append('the oldest first') if rule.pick %}
        {% do said.update({rule.name: terms | join(', ')}) %}
    {% endfor %}
    {{ return(said) }}
{% endmacro %}


{% macro _column_in_words(record, alias) %}
    {% set names = dict(zip(record.by_aliases, record.by | map(attribute='name')), _currency='a currency',
        _base_currency='a base currency', _number='a reference', _quoted_in='references',
        **dict(zip(record.columns | map(attribute='alias'), record.columns | map(attribute='name')))) %}
    {{ return(names.get(alias, 'a name')) }}
{% endmacro %}
