{# Count parity, conservation, no differences and not refused, in one test. With `other`, the test is a check itself:
   it stores a compared table, which the run log and the report read as they do a model's. #}
{% macro _agrees(tested, other, max_rows, max_percent, arguments) %}
    {% set options = tieout._plain(arguments) %}
    {% set column = options.pop('column_name', none) %}
    {% do options.setdefault('key', column) if other is not none %}
    {% do config(meta={'tieout': {'kind': 'compare', 'options': options}}) if other is not none %}
    {% if not execute %}
        {{ return(tieout._not_built()) }}
    {% elif model.config.get('where') %}
        {% do tieout._fail('agrees takes no `where`, which would filter one side only. Filter both in models, '
            ~ 'or use window.') %}
    {% endif %}
    {% set check = graph.nodes.get(model.attached_node) if other is none
        else tieout._checks()[tieout._name_of(model)] %}
    {% if tieout._meta_of(check).get('kind') != 'compare' %}
        {% do tieout._fail("agrees needs compare_model, such as source('legacy', 'orders'), unless it is on a model "
            ~ 'made by tieout.compare.') %}
    {% elif other is none and options %}
        {% do tieout._fail('on a compare model, agrees takes only max_rows and max_percent. Give '
            ~ options | join(' and ') ~ ' to compare in ' ~ check.name ~ ', if that is what it takes.') %}
    {% endif %}
    {% set compared, is_testing = tieout._relation_of(check), flags.WHICH in ('build', 'test', 'retry') %}
    {% if other is not none %}
        {% if not is_testing %}
            {{ return(tieout._not_built()) }}
        {% endif %}
        {% set sql = tieout._comparison(options, tested, other) %}
        {% do tieout._write('drop table if exists ' ~ compared) %}
        {% do tieout._write('create table ' ~ compared ~ ' as ' ~ sql) %}
    {% endif %}
    {% set spec = tieout._spec_of(compared, check) %}
    {% if spec is none %}
        {{ return(tieout._not_built()) }}
    {% endif %}
    {% set spec = dict(spec, compared=compared, compared_node=check) %}
    {% set verdict = tieout._agreement(spec, max_rows, max_percent) if is_testing
        else {'differs': true, 'findings': []} %}
    {{ return(tieout._disagreements(spec, verdict)) }}
{% endmacro %}


{# Whether the rows `differs` beyond what is allowed, and the `findings` that concern no one row. The four tests' own
   queries are run here, so that the run log can tell which of them failed. #}
{% macro _agreement(spec, max_rows, max_percent) %}
    {% do tieout._prepare_session() %}
    {% set splits = tieout._currency_splits(spec, spec.compared) %}
    {% set summary = '(' ~ tieout._summary_rows(spec, spec.compared, splits) ~ '\n) as summary' %}
    {% set differs = run_query(tieout._differences_beyond(spec, summary, max_rows, max_percent, 'agrees')
        ~ '\nlimit 1').rows | length > 0 %}
    {% set unbalanced = run_query(tieout._disagreeing(tieout._summary_figures(spec, summary, splits))).rows %}
    {% set uneven = run_query(tieout._unequal_counts(spec, summary) ~ '\nlimit 1').rows %}
    {% set batch, unseen = tieout._judged_batch(spec.compared), tieout._unseen_rejects(spec.compared_node) %}
    {% do tieout._remembered('failed_tests').update({spec.compared_node.unique_id:
        (['conservation'] if unbalanced else []) + (['count_parity'] if uneven else [])}) %}

    {% set findings = [] %}
    {% for figure, found, expected in unbalanced %}
        {% do findings.append({'outcome': 'conservation', 'reason': figure, 'left': found, 'right': expected}) %}
    {% endfor %}
    {% for refusal in batch.refusals if batch.standing == 'refused' %}
        {% do findings.append({'outcome': 'refused', 'side': refusal.side, 'reason': refusal.message}) %}
        {% do tieout._say(batch.name ~ ': ' ~ tieout._refusal_note(batch)) if loop.first %}
    {% endfor %}
    {% for each in tieout._schema_findings(spec) %}
        {% do findings.append(dict(each, outcome='schema', reason=each.finding, field=each.name)) %}
    {% endfor %}
    {% do findings.append({'outcome': 'rejected', 'reason': unseen.warning}) if differs and unseen.rows %}
    {# Rows that are listed explain unequal counts. #}
    {% for row in uneven if not differs %}
        {% do findings.append({'outcome': 'count_parity', 'reason': row[0], 'left': row[-2] | int,
            'right': row[-1] | int}) %}
    {% endfor %}
    {{ return({'differs': differs, 'findings': findings}) }}
{% endmacro %}


{# The failing rows: one for each differing field, each other row that did not match, and each finding. #}
{% macro _disagreements(spec, verdict) %}
    {%- set keys, blank = tieout._identifiers(spec.key | map(attribute='name')), tieout._null_text() -%}
    {%- set names = ['outcome', 'side', 'reason', 'field', 'left_value', 'right_value'] -%}
    {%- for side in ('left', 'right') -%}
        {%- set outcome, row = '_' ~ side ~ '_outcome', tieout._stored_row_as_json(spec, side) -%}
select
    {{ tieout._list(tieout._named(tieout._kept_keys(spec, [side]) + [outcome, "'" ~ side ~ "'", '_' ~ side ~ '_reason',
        blank] + ([row, blank] if side == 'left' else [blank, row]), keys + names), 1) }}
from {{ spec.compared }}
where {{ outcome ~ " not in ('matched', 'different', 'dropped', 'not_checked')" if verdict.differs else 'false' }}

union all

{% endfor -%}
    {%- for field in (tieout._fields_to_list(spec) if spec.key and verdict.differs else []) -%}
select
    {{ tieout._list(tieout._kept_keys(spec, ['left']) + ["'different'", blank, blank]
        + tieout._difference(field, 0)[:3], 1) }}
from {{ spec.compared }}
where {{ tieout._is_difference(field) }}

union all

{% endfor -%}
select {{ (['null'] * keys | length + names) | join(', ') }}
from (
{{ tieout._literal_rows(verdict.findings, dict(zip(names, names[:4] + ['left', 'right']))) }}
) as findings
{%- endmacro %}


{# On Trino each field's select is a stage, so of many fields only those that differ get one. #}
{% macro _fields_to_list(spec) %}
    {% if not (spec.fields[60:] and tieout._repeats_work() and flags.WHICH in ('build', 'test', 'retry')) %}
        {{ return(spec.fields) }}
    {% endif %}
    {% set counts = [] %}
    {% for field in spec.fields %}
        {% do counts.append('count(' ~ tieout._when(tieout._is_difference(field), '1') ~ ')') %}
    {% endfor %}
    {% set found = run_query('select ' ~ counts | join(', ') ~ ' from ' ~ spec.compared).rows[0] %}
    {{ return(zip(spec.fields, found) | selectattr('1') | map('first') | list) }}
{% endmacro %}


{% macro _stored_row_as_json(spec, side) %}
    {% set columns, texts = tieout._row_columns(spec, side), [] %}
    {% for column in columns %}
        {% set stored = tieout._stored(column, side) %}
        {% do texts.append(stored if column.sensitive else tieout._as_text(stored, column[side].type)) %}
    {% endfor %}
    {{ return(tieout._json_object(columns | map(attribute='name') | list, texts)) }}
{% endmacro %}
