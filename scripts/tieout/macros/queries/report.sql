{# What the run log would hold of a check that no hook has seen, given the command's own `findings`. One command has no
   batch to refuse. #}
{% macro _unlogged_record(check, findings=[]) %}
    {% set result, more = tieout._results_of(check)[0], findings | list %}
    {% for part in tieout._parts_of(check) %}
        {% do more.extend(tieout._findings_in_part(check, part)) %}
    {% endfor %}
    {{ return(tieout._judged(dict(result, inputs=tieout._input_files(graph.nodes),
        findings=result.findings | rejectattr('code', '==', 'refused') | list), more)) }}
{% endmacro %}


{# A comparison's money at stake: the query `differences`, and the `whole_rows` to append to its field, pattern,
   _stake, _stake_of, _group and _currency. `groups` names what keeps the stakes apart, and the spec has the `splits`
   that keep currencies apart. #}
{% macro _stake_queries(compared) %}
    {% set relation = tieout._relation_of(compared) %}
    {% set spec = tieout._spec_of(relation, compared) %}
    {% do spec.update({'splits': tieout._currency_splits(spec, relation)}) %}
    {% set whole_rows %}
        {#- The whole amount of a row that has no partner, or was not compared, is at stake. #}
        {%- for side in ('left', 'right') %}
            {%- set stake = tieout._stake_columns(spec, (spec.totals or [none])[0], side) %}
        union all
        select
            case _{{ side }}_outcome when '{{ side }}_only' then '(whole row)' else '({{ side }} row)' end,
            _{{ side }}_outcome,
            abs({{ stake['_stake'] }}), {{ stake['_stake_of'] }}, {{ stake['_group'] }}, {{ stake['_currency'] }}
        from {{ relation }}
        where _{{ side }}_outcome not in ('matched', 'different', 'dropped', 'not_checked')
        {%- endfor %}
    {% endset %}
    {{ return({
        'spec': spec,
        'differences': tieout._staked_differences(spec, relation),
        'whole_rows': whole_rows,
        'groups': tieout._stake_groups(spec) | map(attribute='name') | list,
    }) }}
{% endmacro %}


{# Of a match with a bank statement: its `spec`, its rules' `terms`, and queries for its `rows`, the `members` of its
   matches, the rows `behind` its lines, what came `nearest` to each open row and the inputs' `faults`. The SQL `shown`
   gives a row of the first three its id, its reference and the rest of its text. #}
{% macro _month_queries(matched) %}
    {% set relation = tieout._relation_of(matched) %}
    {% set record, secrets = tieout._match_record(relation, matched), tieout._secret_columns(matched) %}
    {% set texts, faults, blank = [], [], tieout._null_text() %}
    {% for name in record.show %}
        {% set text = '_show_' ~ loop.index %}
        {% do texts.append(tieout._when(text ~ ' is not null', "'***'") if name | lower in secrets else text) %}
    {% endfor %}
    {% set reference = '_raw_reference' if record.has_text else "''" %}
    {% set others = tieout._each("nullif(nullif(@, ''), coalesce(" ~ reference ~ ", ''))", texts) %}
    {% for side in ('left', 'right') if not secrets %}
        {% set input = tieout._recorded_relation(record[side], relation) %}
        {% do faults.append("select '" ~ side ~ "' as _side, _file, _row, _detail from " ~ input.render()
            ~ " where _outcome = 'rejected'") if tieout._find_column(tieout._columns_of(input), '_detail') %}
    {% endfor %}
    {{ return({
        'spec': record,
        'terms': tieout._terms_by_rule(record),
        'rows': 'select * from ' ~ relation ~ ' where _side is not null',
        'members': 'with ' ~ tieout._members(record, relation) ~ ' select * from members',
        'behind': 'with ' ~ tieout._reconciling_items(record, relation) ~ ' select * from reconciling',
        'nearest': tieout._nearest_rows(record, relation),
        'faults': faults | join(' union all '),
        'shown': {
            'id': tieout._as_text('_id', record.id_type),
            'reference': tieout._when(reference ~ ' in (' ~ (texts or [blank]) | join(', ') ~ ')', reference),
            'text': "nullif(concat_ws(', ', " ~ (others or [blank]) | join(', ') ~ "), '')",
            'age': tieout._days_between('_date', tieout._typed_literal(record.as_of, 'date')),
        },
    }) }}
{% endmacro %}


{# The digest of a check's table as it stands, as the run log would hold it. #}
{% macro _digest_of_check(check) %}
    {{ return(tieout._digest(tieout._relation_of(check), check.config.meta.tieout.kind)) }}
{% endmacro %}


{# Of these number columns of a normalize model, the names of those whose read rows are in several currencies. #}
{% macro _mixed_totals(relation, totals) %}
    {% set columns, mixed = tieout._columns_of(relation), [] %}
    {% for total in totals %}
        {% set holders = tieout._identifiers(tieout._currency_columns(columns, [total]) | map(attribute='name')) %}
        {% for value in holders + [tieout._noted_currency(total.name, '_detail')]
            if total.name not in mixed and tieout._varies(value, relation,
            '_outcome is null and ' ~ tieout._identifier(total.name) ~ ' is not null') %}
            {% do mixed.append(total.name) %}
        {% endfor %}
    {% endfor %}
    {{ return(mixed) }}
{% endmacro %}
