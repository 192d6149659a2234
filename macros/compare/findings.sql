{# A comparison's counts and findings. #}
{% macro _comparison_results(compared, node) %}
    {% set batch, reasons, tally = tieout._judged_batch(compared), {'left': {}, 'right': {}}, {} %}
    {% set header = batch.header %}
    {% for side, counts in batch.counts.items() %}
        {# A model of the user's own may put anything in `_reason`. #}
        {% set is_ours = 'sql' in header[side]
            or tieout._meta_of(graph.nodes.get(header[side].id)).get('kind') == 'normalize' %}
        {% for outcome, reason, rows in batch.reasons[side] %}
            {% do tieout._count(reasons[side], reason if is_ours or outcome not in ('dropped', 'rejected')
                else tieout._code(reason, reasons[side]), rows) %}
        {% endfor %}
        {% do tieout._count(tally, 'checked', tieout._rows_but(counts, ['dropped', 'not_checked'])) %}
        {% do tieout._count(tally, 'open', tieout._rows_but(counts, ['dropped', 'not_checked', 'matched'])) %}
    {% endfor %}
    {# The rows of a pair can lie in two groups, if the column is ignored or has a tolerance. #}
    {% set is_uneven = tally.checked and not tally.open and header.options.by
        and tieout._first_unequal_count(tieout._spec_of_check(node), allow_empty=true) %}
    {{ return([{
        'findings': tieout._finding('refused', batch.standing == 'refused')
            + tieout._finding('rows', tally.open)
            + tieout._finding('counts', is_uneven, 'the sides have unequal counts in a group of `by`')
            + tieout._finding('columns', header.schema)
            + tieout._findings_of('currencies', header.get('currency_warnings', []))
            + tieout._finding('empty_slice', batch.slice and not tally.checked),
        'may_be_empty': header.options.get('allow_empty'),
        'rows_checked': tally.checked,
        'discrepancies': tally.open,
        'counts': dict(batch.counts, schema=header.schema) if header.schema else batch.counts,
        'reasons': reasons,
        'standing': batch.standing,
        'refusals': batch.refusals,
        'override': batch.override,
        'warnings': tieout._batch_warnings(batch),
        'shard': batch.slice.get('shard'),
        'shards': batch.slice.get('shards'),
        'window_start': batch.slice.get('start'),
    }]) }}
{% endmacro %}
