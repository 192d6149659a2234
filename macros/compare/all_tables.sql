{# A check that the project compares every table of two databases or folders. #}
{% macro all_tables(left=none, right=none, include=none, exclude=none) %}
    {%- set sides, patterns = {'left': left, 'right': right}, {'include': include, 'exclude': exclude} -%}
    {{- config(materialized='table', meta={'tieout': {'kind': 'all_tables', 'options': patterns}}) -}}
    {%- if not execute -%}
        {{ return(tieout._not_built()) }}
    {%- endif -%}
    {%- do tieout._check_options('all_tables', kwargs, sides | list + patterns | list) -%}
    {%- for side, options in sides.items() -%}
        {%- do tieout._expect(options is mapping, side, none, "a source's options, such as {'path': 'old.sqlite'}") -%}
        {%- do tieout._check_export(side, dict(options.items() | rejectattr(0, '==', 'schema'))) -%}
    {%- endfor -%}
    {%- set compared = tieout._checks().values() | selectattr('config.meta.tieout.kind', '==', 'compare') | list -%}
    {%- set exports = [] -%}
    {%- for node in tieout._with_ancestors(compared) -%}
        {%- do exports.extend(tieout._exports_of(node)) -%}
    {%- endfor -%}
    {%- set tables = tieout._ask_plugin('tables', dict(sides, exports=exports, as_of=tieout._as_of(),
        include=tieout._names('include', include), exclude=tieout._names('exclude', exclude))) -%}
    {{- return(tieout._literal_rows(tables, {'side': 'side', 'table_name': 'name', 'status': 'status'})) -}}
{% endmacro %}


{% macro _listing_results(listing, node) %}
    {% set counts, unlisted = {'listed': 0, 'unlisted': 0, 'excluded': 0}, [] %}
    {% for side, name, status in run_query('select side, table_name, status from ' ~ listing ~ ' order by 2, 1').rows %}
        {% do tieout._count(counts, status, 1) %}
        {% do unlisted.append(name ~ ' on the ' ~ side) if status == 'unlisted' %}
    {% endfor %}
    {{ return([{
        'findings': tieout._finding('unlisted', unlisted, 'no model compares ' ~ unlisted[:20] | join(', ')
            ~ (' and ' ~ unlisted[20:] | length ~ ' more' if unlisted[20:] else '')
            ~ '. Add each with `tieout new`, or to exclude in ' ~ node.name),
        'rows_checked': counts.listed + counts.unlisted, 'discrepancies': counts.unlisted, 'counts': counts,
    }]) }}
{% endmacro %}
