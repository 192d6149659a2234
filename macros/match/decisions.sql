{% macro _decision_seed(seed, name) %}
    {% set found = tieout._decisions('decisions', seed, name, ['action', 'left_id', 'left_amount',
        'right_id', 'right_amount', 'reason', 'prepared_by', 'approved_by', 'decided_on'],
        ['decision', 'left_fingerprint', 'right_fingerprint', 'as_of']) %}
    {% for name in ('decision', 'left_id', 'right_id', 'reason', 'prepared_by', 'approved_by') if found %}
        {% do found.texts.update({name: tieout._as_before_seed(found.texts[name], found.columns)}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# What the record adds for decisions: whether this is a bank's month, and which sides have numbers for ids. #}
{% macro _decision_terms(spec, options) %}
    {% set numbered, name = [], spec.record.name %}
    {% for side in ('left', 'right') if '_row' in spec[side].own and '_file' in spec[side].own %}
        {% set id = tieout._as_text(tieout._identifier(spec.id[side].name), spec.id[side].type) ~ " || ' '" %}
        {% set row = tieout._cast('_row', 'text') ~ " || ' '" %}
        {% set query %}
            select 1 from {{ spec[side].relation }}
            where _row is null or 1 not in (
                position(({{ row }}) in ({{ id }})),
                position(({{ tieout._cast('_file', 'text') }} || ':' || {{ row }}) in ({{ id }}))
            )
            limit 1
        {% endset %}
        {% do numbered.append(side) if not run_query(query).rows %}
    {% endfor %}
    {% set signed = [] %}
    {% for node in graph.nodes.values() if node.name == name ~ '__closed_' ~ spec.as_of | replace('-', '_') %}
        {% do signed.append(node.config.meta.get('signed', {}).get('last_decided_on') or spec.as_of) %}
    {% endfor %}
    {% set is_month = spec.text and (options.rules == 'bank' or options.rules | select('in', tieout.bank_rules()) | list
        or options | select('in', ['balance', 'opening', 'closing', 'carried']) | list) %}
    {{ return({'numbered': numbered, 'is_month': true if is_month else false,
        'decided_by': ([signed[0] | string, spec.as_of] | max) if signed else none,
        'has_refusals': 'not_a_match' in (spec.decisions.rows if spec.decisions else []) | map(attribute='action')
            or (spec.carried and spec.carried.has_refusals) or false}) }}
{% endmacro %}


{% macro _is_numbered(record, alias) %}
    {{ return(alias ~ '._side in (' ~ tieout._literals(record.numbered) ~ ')' if record.numbered else 'false') }}
{% endmacro %}


{# The seed of decisions, checked; none if it has no row for this model. #}
{% macro _match_decisions(spec, seed) %}
    {% set decisions = tieout._decision_seed(seed, tieout._name_of(model)) %}
    {% if not decisions or not decisions.rows %}
        {{ return(none) }}
    {% endif %}
    {% for row in decisions.rows %}
        {% set place = seed.identifier ~ ', in the row for ' ~ (row.left_id or row.right_id) ~ ', ' %}
        {% do tieout._expect(row.action in ('manual_match', 'write_off', 'unmatch', 'not_a_match'), place ~ 'action',
            row.action, 'manual_match, write_off, unmatch or not_a_match') %}
        {% do tieout._expect(row.left_id or row.right_id, place ~ 'left_id', none, 'given, unless right_id is') %}
        {% do tieout._moment(place ~ 'decided_on', row.decided_on) %}
        {% do tieout._moment(place ~ 'as_of', row.as_of) if row.as_of %}
        {% for side in ('left', 'right') if row[side ~ '_id'] %}
            {% do tieout._expect(modules.re.fullmatch('-?\\d+(\\.\\d+)?', row[side ~ '_amount'] or ''),
                place ~ side ~ '_amount', row[side ~ '_amount'], "the row's amount, by which a later change shows") %}
        {% endfor %}
    {% endfor %}
    {% do tieout._check_spelling(decisions, ['left_id', 'right_id'] if spec.id_type.family == 'text' else []) %}
    {{ return(decisions) }}
{% endmacro %}


{# The CTE `decided`: the items, each with the decision that applies to it. #}
{% macro _decided_items(spec) %}
    {%- if spec.decisions -%}
decided_rows as (
    select
        _n,
        min(case when _status = 'applied' then _action end) as _action,
        min(case when _status = 'applied' and _is_claim then _first end) as _match,
        coalesce(min(nullif(_status, 'after_as_of')), 'after_as_of') as _status,
        max(case when _status = 'applied' and _is_claim then _counts_from end) as _decided_on
    from judged_decisions
    where _action <> 'not_a_match'
    group by _n
),

{% endif -%}
decided as (
    select
        i.*,
        {{ tieout._list(tieout._named(
            ['d._action', 'd._match', 'd._status', 'd._decided_on'] if spec.decisions
                else [tieout._null_text(), 'cast(null as bigint)', tieout._null_text(), 'cast(null as date)'],
            ['_decision_action', '_decision_match', '_decision_status', '_decided_on'])) }}
    from clued as i
    {%- if spec.decisions %}
    left join decided_rows as d on i._n = d._n
    {%- endif %}
)
{%- endmacro %}


{# Ends in the CTE `judged_decisions`, with one row for each decision and row that it names. A decision applies whole
   or not at all. #}
{% macro _judged_decisions(record, decisions, items, is_usable, fingerprint) %}
    {%- set texts, text = decisions.texts, tieout._type('text') -%}
    {%- set line = tieout._one_text([texts.action, texts.left_id, texts.right_id]) -%}
    {%- set money = {'type': record.amount_type} -%}
    {%- set whole = 'over (partition by _decision)' -%}
    {%- set is_numbered = tieout._is_numbered(record, 'i') -%}
named_rows as (
    {%- for side in ('left', 'right') %}
    select
        coalesce({{ texts.decision }}, {{ line }}) as _decision,
        {{ texts.decision }} as _label,
        {{ texts.action }} as _action,
        '{{ side }}' as _side,
        {{ tieout._exact(texts[side ~ '_id'], text) }} as _named_id,
        {{ texts[side ~ '_amount'] }} as _named_amount,
        {{ texts[side ~ '_fingerprint'] }} as _named_fingerprint,
        nullif(trim({{ texts.reason }}), '') as _why,
        nullif(trim({{ texts.prepared_by }}), '') as _prepared_by,
        nullif(trim({{ texts.approved_by }}), '') as _approved_by,
        {{ tieout._cast('substr(' ~ texts.decided_on ~ ', 1, 10)', 'date') }} as _decided_on,
        {{ tieout._cast('substr(' ~ texts.as_of ~ ', 1, 10)', 'date') }} as _made_for
    from {{ decisions.relation }}
    where {{ decisions.own }} and {{ texts[side ~ '_id'] }} is not null
    {%- if loop.first %}
    union distinct
    {%- endif %}
    {%- endfor %}
),

dated_rows as (
    select
        *,
        (_action in ('manual_match', 'write_off')) as _is_claim,
        coalesce(max(_made_for) {{ whole }}, max({{ tieout._day_of_decision(record) }}) {{ whole }}) as _counts_from
    from named_rows
),

known_rows as (
    select
        i._n,
        i._side,
        {{ tieout._exact(tieout._as_text('i._id', record.id_type), text) }} as _row_id,
        i._amount,
        {{ tieout._one_text(tieout._block_texts(record, 'i')) }} as _block,
        {{ fingerprint }} as _content,
        ({{ is_numbered }}{{ ' or i._is_carried' if record.carried }}) as _may_move,
        {{ tieout._when(is_numbered ~ ' and not i._is_carried' if record.carried else 'false', 'i._date') }} as _new_on,
        not {{ tieout._is_true(is_usable) }} as _is_later
    from {{ items }} as i
    where {{ is_usable }}{{ " or i._reason = 'after_as_of'" if record.is_month }}
){{ tieout._heavy('known_rows') }},

movable_rows as (
    select
        *,
        row_number() over (partition by _side, _content order by _n) as _copy
    from known_rows
    where _may_move
),

{# A row of a later month that has taken the number of one in the closed month is not that row. -#}
located_rows as (
    select
        d.*,
        {%- for name in ('_n', '_amount', '_block', '_content', '_is_later') %}
        case when c._n is null or i._content = c._content then i.{{ name }} else c.{{ name }} end as {{ name }},
        {%- endfor %}
        (c._n is not null) as _may_move,
        (c._n is null or coalesce(i._content = c._content, false)) as _is_in_place
    from dated_rows as d
    left join known_rows as i
        on
            d._side = i._side and d._named_id = i._row_id
            and not {{ tieout._is_true('i._new_on > coalesce(d._made_for, d._decided_on)') }}
    left join movable_rows as c on d._side = c._side and d._named_fingerprint = c._content and c._copy = 1
),

found_rows as (
    select
        *,
        row_number() over (partition by _decision, _side, _named_id order by _is_later, _decided_on) as _mention,
        case
            when _counts_from > {{ tieout._typed_literal(record.as_of, 'date') }} or _is_later then '0 after_as_of'
            when _n is null then '1 row_gone'
            when
                {{ tieout._as_typed_by_hand(money, '_named_amount') }} <> {{
                    tieout._as_typed_by_hand(money, tieout._as_text('_amount', record.amount_type)) }}
                or _named_fingerprint <> _content
                then '2 row_changed'
            when _why is null or coalesce(lower(_prepared_by) = lower(_approved_by), true) then '3 not_approved'
        end as _fault
    from located_rows
),

weighed_decisions as (
    select
        *,
        case
            when min(_fault) {{ whole }} is not null then substr(min(_fault) {{ whole }}, 3)
            when min(_action) {{ whole }} <> max(_action) {{ whole }} then 'conflict'
            when not _is_claim then null
            when min(_block) {{ whole }} <> max(_block) {{ whole }} then 'unbalanced'
            when
                _action = 'manual_match'
                and sum(
                    case when _mention > 1 then 0 when _side = 'left' then _amount else -_amount end
                ) {{ whole }} <> 0
                then 'unbalanced'
        end as _flaw
    from found_rows
),

{{ tieout._seated_decisions() }},

claimed_rows as (
    select
        *,
        count(case when _flaw is null and _is_claim then 1 end) over (partition by _seat) as _claims
    from seated_decisions
),

judged_decisions as (
    select
        {{ tieout._list(tieout._each('d.@', ['_decision', '_label', '_action', '_is_claim', '_side', '_named_amount',
            '_amount', '_content', '_why', '_prepared_by', '_approved_by', '_decided_on', '_counts_from'])) }},
        d._seat as _n,
        coalesce(i._row_id, d._named_id) as _row_id,
        min(d._seat) over (partition by d._decision) as _first,
        case
            {%- if record.carried %}
            when d._flaw = 'row_gone' and d._counts_from <= {{ tieout._typed_literal(record.carried.as_of, 'date') }}
                then 'closed_month'
            {%- endif %}
            when d._flaw is not null then d._flaw
            when count(d._seat) over (partition by d._decision) < count(*) over (partition by d._decision)
                then 'row_gone'
            when d._is_claim and max(d._claims) over (partition by d._decision) > 1 then 'conflict'
            else 'applied'
        end as _status
    from claimed_rows as d
    left join known_rows as i on d._seat = i._n
)
{%- endmacro %}


{# Gives each line its `_seat` among identical rows: the one that still has its number, or else the first that is free.
   With none free, lines that named one row still share it. #}
{% macro _seated_decisions() %}
    {%- set needs_a_row = "(_flaw is null and _action <> 'not_a_match')" -%}
    {%- set order = 'not _is_claim, _decided_on, _named_id, _decision' -%}
seeking_rows as (
    select
        *,
        {{ needs_a_row }} as _needs_a_row,
        (
            {{ needs_a_row }} and _may_move and not (_is_in_place and row_number() over (
                partition by _n, _is_in_place, {{ needs_a_row }} order by _may_move, {{ order }}
            ) = 1)
        ) as _is_adrift
    from weighed_decisions
    where _mention = 1
){{ tieout._heavy('seeking_rows') }},

free_copies as (
    select
        i._n as _free,
        i._side,
        i._content,
        row_number() over (partition by i._side, i._content order by i._n) as _turn
    from known_rows as i
    left join seeking_rows as d on i._n = d._n and d._needs_a_row and not d._is_adrift
    where i._may_move and d._n is null
),

seated_decisions as (
    select
        d.*,
        coalesce(
            f._free,
            case when not (d._is_adrift and d._is_claim) or d._is_in_place then d._n end,
            max(f._free) over (partition by d._side, d._named_id, d._content)
        ) as _seat
    from (
        select
            *,
            row_number() over (partition by _side, _content, _is_adrift order by {{ order }}) as _turn
        from seeking_rows
    ) as d
    left join free_copies as f on d._is_adrift and d._side = f._side and d._content = f._content and d._turn = f._turn
)
{%- endmacro %}


{# The day from which a line that names no month counts. A bank's month is reviewed after its end, so there it has none,
   unless the month was signed without it, or an earlier `tieout decide` wrote the month's end for its day. #}
{% macro _day_of_decision(record) %}
    {% if not record.is_month %}
        {{ return('_decided_on') }}
    {% endif %}
    {% set is_late = ' or _decided_on > ' ~ tieout._typed_literal(record.decided_by, 'date')
        if record.decided_by else '' %}
    {{ return(tieout._when(tieout._matches('_label', 's[0-9a-f]{15}') ~ is_late, '_decided_on')) }}
{% endmacro %}


{% macro _block_texts(spec, alias) %}
    {% set texts = [] %}
    {% for name in spec.block %}
        {% do texts.append(tieout._cast(alias ~ '.' ~ name, 'text')) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}
