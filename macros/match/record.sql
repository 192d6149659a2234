{# A match's table keeps a record of its call, for the models below it. #}

{# `is_month` says that it is a bank's month, and `decided_by` by which day that was signed. #}
{% macro _record_of_match(spec, given) %}
    {% set name = tieout._name_of(model) %}
    {% set closing = graph.nodes.values()
        | selectattr('name', '==', name ~ '__closed_' ~ spec.as_of | replace('-', '_')) | list %}
    {% set signed_on = closing and closing[0].config.meta.get('signed', {}).get('last_decided_on') %}
    {% set is_month = spec.text and (given.rules == 'bank' or given.rules | select('in', tieout.bank_rules()) | list
        or given | select('in', ['balance', 'opening', 'closing', 'carried']) | list) %}
    {% set actions = (spec.decisions.rows if spec.decisions else []) | map(attribute='action') %}
    {{ return({
        'name': name, 'left': spec.left.record, 'right': spec.right.record, 'as_of': spec.as_of, 'negate': spec.negate,
        'id': spec.id, 'amount': spec.amount, 'currency': spec.currency, 'by': spec.by,
        'id_type': spec.id_type, 'amount_type': spec.amount_type, 'rules': spec.rules, 'columns': spec.columns,
        'has_text': spec.text is not none, 'show': tieout._names_of(spec.show),
        'carried': spec.carried and spec.carried.record, 'opening': spec.stated.opening, 'stated': spec.stated,
        'decisions': spec.decisions and tieout._record_of('decisions', given.decisions),
        'numbered': tieout._numbered_sides(spec), 'is_month': true if is_month else false,
        'decided_by': [(signed_on or spec.as_of) | string, spec.as_of] | max if closing else none,
        'has_refusals': 'not_a_match' in actions or (spec.carried and spec.carried.has_refusals) or false,
    }) }}
{% endmacro %}


{# The sides whose ids are only the numbers of rows in an export, so that the next export may move them. #}
{% macro _numbered_sides(spec) %}
    {% set numbered, row = [], tieout._to_text('_row') %}
    {% for side in ('left', 'right') if '_row' in spec[side].own and '_file' in spec[side].own %}
        {% set id = tieout._column_text(spec.id[side]) %}
        {% set query %}
            select 1 from {{ spec[side].relation }}
            where _row is null or 1 not in (
                position(({{ row }} || ' ') in ({{ id }} || ' ')),
                position(({{ tieout._to_text('_file') }} || ':' || {{ row }} || ' ') in ({{ id }} || ' '))
            )
            limit 1
        {% endset %}
        {% do numbered.append(side) if not run_query(query).rows %}
    {% endfor %}
    {{ return(numbered) }}
{% endmacro %}


{# The record of a built match; none if it is not built. #}
{% macro _match_record(matched, node=none) %}
    {% set record = tieout._recorded_call(matched, node, 'match') %}
    {% do return(none) if not record %}
    {% set by = tieout._numbered_names('_by_', record.by) %}
    {{ return(dict(record, block=['_currency', '_base_currency'] + by, by_aliases=by,
        by_items=tieout._named(by, tieout._identifiers(tieout._names_of(record.by))),
        show_items=tieout._named(tieout._numbered_names('_show_', record.show), tieout._identifiers(record.show)),
        id_item=tieout._aliased('_id', record.id.name), total_type=tieout._decimal(38, record.amount_type.scale))) }}
{% endmacro %}
