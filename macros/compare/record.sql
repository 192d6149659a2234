{# A comparison's counts and findings. #}
{% macro _comparison_results(compared, node) %}
    {% set batch = tieout._judged_batch(compared) %}
    {% set reasons, tally = {'left': {}, 'right': {}}, {} %}
    {% for side, counts in batch.counts.items() %}
        {# A model of the user's own may put anything in `_reason`. #}
        {% set is_ours = 'sql' in batch.header[side]
            or tieout._meta_of(graph.nodes.get(batch.header[side].id)).get('kind') == 'normalize' %}
        {% for outcome, reason, rows in batch.reasons[side] %}
            {% do tieout._count(reasons[side], reason if is_ours or outcome not in ('dropped', 'rejected')
                else tieout._code(reason, reasons[side]), rows) %}
        {% endfor %}
        {% do tieout._count(tally, 'checked', tieout._rows_but(counts, ['dropped', 'not_checked'])) %}
        {% do tieout._count(tally, 'open', tieout._rows_but(counts, ['dropped', 'not_checked', 'matched'])) %}
    {% endfor %}
    {% set schema = batch.header.get('schema') %}
    {{ return([{
        'findings': tieout._finding('refused', batch.standing == 'refused')
            + tieout._finding('rows', tally.open)
            + tieout._finding('counts', tally.checked and not tally.open and batch.header.options.get('by')
                and tieout._has_uneven_groups(compared, node), 'the sides have unequal counts in a group of `by`')
            + tieout._finding('columns', schema)
            + tieout._findings_of('currencies', batch.header.get('currency_warnings', []))
            + tieout._finding('empty_slice', batch.slice and not tally.checked),
        'may_be_empty': batch.header.options.get('allow_empty'),
        'rows_checked': tally.checked,
        'discrepancies': tally.open,
        'counts': dict(batch.counts, schema=schema) if schema else batch.counts,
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


{# The rows of a pair can lie in two groups, if the column is ignored or has a tolerance. #}
{% macro _has_uneven_groups(compared, node) %}
    {% set spec = tieout._spec_of(compared, node) %}
    {% set summary = '(' ~ tieout._summary_rows(spec, compared, []) ~ '\n) as summary' %}
    {{ return(run_query(tieout._unequal_counts(spec, summary, true) ~ '\nlimit 1').rows | length > 0) }}
{% endmacro %}


{# What the compared table says of its own inputs, options and batch. #}
{% macro _header_of(compared) %}
    {{ return(fromjson(tieout._value_of('select _inputs from ' ~ compared.render() ~ ' where _inputs is not null'))) }}
{% endmacro %}
