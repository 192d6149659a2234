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
    {% set terms, tries = {}, [] %}
    {% for rule in record.rules %}
        {% do terms.update({rule.name: tieout._rule_terms(record, rule)}) %}
        {% if not (rule.group or rule.combine or rule.offset or 'false' in rule.needs) %}
            {% do tries.append(tieout._failures_under(record, rule, loop.index)) %}
        {% endif %}
    {% endfor %}
    {% set nearest %}
        with open_rows as (select m.*, {{ id }} as _text_id from {{ matched }} as m where _outcome = 'open'),
        asked as (select * from open_rows where {{ is_asked }}),
        tries as ({{ tries | join(' union all ') }}),
        ranked as (
            select tries.*, row_number() over (
                partition by side
                order by
                    case when failures = 0 and not are_seen then 1 else failures end,
                    case when are_seen then clues else 0 end desc, gap, place,
                    {{ tieout._exact('other_id', tieout._type('text')) }}
            ) as nearness
            from tries
        )
        select
            side, rule, other_id,
            case when failures = 0 and not are_seen then 'the rule passes over one of the two' else unmet end as failed
        from ranked
        where nearness = 1
    {% endset %}
    {{ return({'rows': rows, 'nearest': tries and nearest, 'terms': terms, 'drift': []}) }}
{% endmacro %}


{# The asked row against each open row of the other side, with the rule's terms that are `unmet`, a line each. #}
{% macro _failures_under(record, rule, position) %}
    {%- set seen = 'select r.*, ' ~ tieout._is_seen(rule) ~ ' as _is_seen, '
        ~ (rule.within.day if rule.within else 0) ~ ' as _at from ' -%}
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
    {%- if rule.within -%}
        {%- do failures.append(('coalesce(abs(t._at - o._at) > ' ~ rule.within.days ~ ', true)',
            "'the dates are ' || coalesce(" ~ tieout._cast('abs(t._day - o._day)', 'text') ~ ", 'unknown') || "
            ~ tieout._literal(' days apart, and the right one must be ' ~ rule.within.shown))) -%}
    {%- endif -%}
    {%- set cases, counts, clues = [], [], rule.on | length + (1 if rule.find else 0) -%}
    {%- for condition, words in failures -%}
        {%- do cases.append(tieout._when(condition, words)) -%}
        {%- do counts.append(tieout._case([(condition, '1')], '0', none)) -%}
    {%- endfor -%}
    select
        t._side as side, {{ tieout._literal(rule.name) }} as rule, o._text_id as other_id, {{ position }} as place,
        concat_ws({{ tieout._literal('\n') }}, {{ cases | join(', ') }}) as unmet,
        {{ counts | join(' + ') }} as failures,
        t._is_seen and o._is_seen as are_seen,
        {{ clues }} as clues,
        abs(t._amount - o._amount) + coalesce(abs(t._day - o._day), 0) / 1e3 as gap
    from ({{ seen }} asked as r) as t
    inner join ({{ seen }} open_rows as r) as o on t._side <> o._side
    where {{ 'true' if clues or not record.rules[1:] else 't._amount = o._amount' }}
{%- endmacro %}


{# What a rule asks for, in words. #}
{% macro _rule_terms(record, rule) %}
    {% set terms = ['amounts that cancel' if rule.offset else 'sums that agree' if rule.group or rule.combine
        else 'amounts within ' ~ rule.tolerance if rule.tolerance else 'equal amounts'] %}
    {% for column in rule.on %}
        {% do terms.append(tieout._column_in_words(record, column) ~ ' in common') %}
    {% endfor %}
    {% do terms.append("the one's reference in the other's text") if rule.find %}
    {% do terms.append('no name on the ' ~ rule.unnamed) if rule.unnamed %}
    {% do terms.append('a date ' ~ rule.within.shown) if rule.within %}
    {% do terms.append('the oldest first') if rule.pick %}
    {{ return(terms | join(', ')) }}
{% endmacro %}


{% macro _column_in_words(record, alias) %}
    {% set names = dict(zip(record.by_aliases, record.by | map(attribute='name')), _currency='a currency',
        _base_currency='a base currency', _number='a reference', _quoted_in='references',
        **dict(zip(record.columns | map(attribute='alias'), record.columns | map(attribute='name')))) %}
    {{ return(names.get(alias, 'a name')) }}
{% endmacro %}
