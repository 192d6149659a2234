{# Passes if the check is balanced and conserved, but for the rows that it allows. With `other`, the test is a check
   itself: it stores a compared table, which the run log and the report read as they do a model's. #}
{% macro _agrees(tested, other, max_rows, max_percent, arguments) %}
    {%- set options = tieout._plain(arguments) -%}
    {%- set column = options.pop('column_name', none) -%}
    {%- if other is not none -%}
        {%- do options.setdefault('key', column) -%}
        {%- do config(meta={'tieout': {'kind': 'compare', 'options': options}}) -%}
    {%- endif -%}
    {%- call(spec) tieout._when_built(tieout._agreeing_spec, options, tested, other) -%}
{{ tieout._failing_rows(spec.findings) if 'findings' in spec else tieout._disagreements(spec,
    tieout._agreement(spec, max_rows, max_percent) if tieout._is_testing() else {'differs': true, 'findings': []}) }}
    {%- endcall -%}
{% endmacro %}


{# The spec of the comparison, or only the `findings` where there are no rows to list. #}
{% macro _agreeing_spec(options, tested, other) %}
    {% set check = tieout._tested_check() if other is not none else graph.nodes.get(model.attached_node) %}
    {% set kind = tieout._meta_of(check).get('kind') %}
    {% if model.config.get('where') %}
        {% do tieout._fail('agrees takes no `where`, which would filter one side only. Filter both in models, '
            ~ 'or use window.') %}
    {% elif kind not in ('compare', 'all_tables') %}
        {% do tieout._fail("agrees needs compare_model, such as source('legacy', 'orders'), unless it is on a model "
            ~ 'made by tieout.compare.') %}
    {% elif other is none and options %}
        {% do tieout._fail('on a compare model, agrees takes only max_rows and max_percent. Give '
            ~ options | join(' and ') ~ ' to compare in ' ~ check.name ~ ', if that is what it takes.') %}
    {% elif tieout._is_rehearsal() %}
        {% do tieout._say(model.name ~ ' is passed over, as this build does not have all rows.') %}
        {{ return({'findings': []}) }}
    {% elif not tieout._is_testing() and (other is not none or kind == 'all_tables') %}
        {{ return(none) }}
    {% elif kind == 'all_tables' %}
        {{ return(tieout._results_of(check)[0]) }}
    {% elif other is not none %}
        {% do tieout._store_comparison(tieout._relation_of(check), options, tested, other) %}
    {% endif %}
    {{ return(tieout._spec_of_check(check)) }}
{% endmacro %}


{% macro _store_comparison(compared, options, left, right) %}
    {% if not (tieout._may_log() and tieout._may_write(compared)) %}
        {% do tieout._fail('agrees keeps its rows in ' ~ compared.render() ~ ' and its verdict in '
            ~ tieout._history('tieout_runs').render() ~ ', and this role may not write both. '
            ~ "Use one that may, or set the test's `schema`.") %}
    {% endif %}
    {% set sql = tieout._comparison(options, left, right) %}
    {% do tieout._write('drop table if exists ' ~ compared) %}
    {% do tieout._write('create table ' ~ compared ~ ' as ' ~ sql) %}
{% endmacro %}


{# Whether the rows `differs` beyond what is allowed, and the failing rows of the `findings` that concern no one row. #}
{% macro _agreement(spec, max_rows, max_percent) %}
    {% do tieout._prepare_session() %}
    {% set result, splits = tieout._results_of(spec.compared_node)[0], tieout._currency_splits(spec, spec.compared) %}
    {% set summary = '(' ~ tieout._summary_rows(spec, spec.compared, splits) ~ '\n) as summary' %}
    {% set differs, rows = tieout._is_beyond(result, max_rows, max_percent, 'agrees'), [] %}
    {% for figure, found, expected in run_query(
        tieout._disagreeing(tieout._summary_figures(spec, summary, splits))).rows %}
        {% do rows.append({'outcome': 'conservation', 'reason': figure, 'left': found, 'right': expected}) %}
    {% endfor %}
    {% for finding in result.findings if finding.code not in ('rows', 'counts') %}
        {% if finding.code == 'refused' %}
            {% do tieout._say_refusal(spec.batch, result.refusals) %}
            {% for refusal in result.refusals %}
                {% do rows.append({'outcome': 'refused', 'side': refusal.side, 'reason': refusal.message}) %}
            {% endfor %}
        {% elif finding.code == 'columns' %}
            {% for column in spec.unshared %}
                {% do rows.append(dict(tieout._schema_finding(column), outcome='schema', field=column.name)) %}
            {% endfor %}
        {% elif differs or finding.code != 'rejected_above' %}
            {% do rows.append({'outcome': finding.code | replace('_above', ''), 'reason': finding.message}) %}
        {% endif %}
    {% endfor %}
    {# No allowance covers unequal counts. Rows that are listed explain them. #}
    {% for row in (tieout._first_unequal_count(spec) if result.findings and not differs else []) %}
        {% do rows.append({'outcome': 'count_parity', 'reason': row[0], 'left': row[-2] | int,
            'right': row[-1] | int}) %}
    {% endfor %}
    {{ return({'differs': differs, 'findings': rows}) }}
{% endmacro %}


{# The failing rows: one for each differing field, each other row that did not match, and each finding. #}
{% macro _disagreements(spec, verdict) %}
    {%- set blank, names = tieout._null_text(), ['outcome', 'side', 'reason', 'field', 'left_value', 'right_value'] -%}
    {%- set keys = tieout._identifiers(tieout._names_of(spec.key)) -%}
    {%- for side in ('left', 'right') -%}
        {%- set outcome, row = '_' ~ side ~ '_outcome', tieout._stored_row_as_json(spec, side) -%}
select
    {{ tieout._list(tieout._named(tieout._kept_keys(spec, [side]) + [outcome, "'" ~ side ~ "'", '_' ~ side ~ '_reason',
        blank] + ([row, blank] if side == 'left' else [blank, row]), keys + names), 1) }}
from {{ spec.compared }}
where {{ outcome ~ " not in ('matched', 'different', 'dropped', 'not_checked')" if verdict.differs else 'false' }}

union all

{% endfor -%}
    {%- set kept, rows = tieout._kept_keys(spec, ['left']), [] -%}
    {%- for field in (tieout._differing_fields(spec, spec.compared) if verdict.differs else []) -%}
        {%- do rows.append(kept + ["'different'", blank, blank] + tieout._difference(field, 0)[:3]
            + [tieout._is_difference(field)]) -%}
    {%- endfor -%}
{{ tieout._field_selects(spec.compared, keys + names, rows) ~ '\n\nunion all\n\n' if rows -}}
select {{ 'null, ' * keys | length }}{{ names | join(', ') }}
from (
{{ tieout._literal_rows(verdict.findings, dict(zip(names, names[:4] + ['left', 'right']))) }}
) as findings {{ tieout._mark('unconserved') if 'conservation' in verdict.findings | map(attribute='outcome') }}
{%- endmacro %}


{% macro _stored_row_as_json(spec, side) %}
    {% set columns, texts = tieout._row_columns(spec, side), [] %}
    {% for column in columns %}
        {% set stored = tieout._stored(column, side) %}
        {% do texts.append(stored if column.sensitive else tieout._as_text(stored, column[side].type)) %}
    {% endfor %}
    {{ return(tieout._json_object(tieout._names_of(columns), texts)) }}
{% endmacro %}
