{# A check that the project compares every table of two databases or folders. #}
{% macro all_tables(left=none, right=none, include=none, exclude=none, allow_empty=false) %}
    {%- set options = dict(kwargs, left=left, right=right, include=include, exclude=exclude,
        allow_empty=allow_empty) -%}
    {%- do tieout._configure('all_tables', options=options) -%}
    {%- call(given) tieout._when_built(tieout._options, 'all_tables', options) -%}
    {%- for side in ('left', 'right') -%}
        {#- What is no dictionary may be a URL with a password, and is not shown. -#}
        {%- do tieout._expect(given[side] is mapping, side, none,
            "a source's options, such as {'path': 'old.sqlite'}") -%}
        {%- do tieout._check_export(side, dict(given[side].items() | rejectattr(0, '==', 'schema'))) -%}
    {%- endfor -%}
    {%- set tables = tieout._ask_plugin('tables',
        dict(given, as_of=tieout._as_of(), exports=tieout._compared_exports())) -%}
{{ tieout._literal_rows(tables, {'side': 'side', 'table_name': 'name', 'status': 'status'}) }}
    {%- endcall -%}
{% endmacro %}


{# The options of every export that a comparison of the project reads. #}
{% macro _compared_exports() %}
    {% set exports = [] %}
    {% for node in tieout._with_ancestors(tieout._checks().values()
        | selectattr('config.meta.tieout.kind', '==', 'compare')) %}
        {% do exports.extend(tieout._exports_of(node)) %}
    {% endfor %}
    {{ return(exports) }}
{% endmacro %}


{# Those that lie in one of its two sides, which are part of its identity. #}
{% macro _listed_exports(node) %}
    {% set options, listed = node.config.meta.tieout.options, [] %}
    {% for side in (options.left, options.right) if side is mapping %}
        {% for export in tieout._compared_exports() if export.get('url_env') == side.get('url_env')
            and (export.get('path', '') | string).startswith(side.get('path', '') | string) %}
            {% do listed.append(tieout._md5_of(export)) %}
        {% endfor %}
    {% endfor %}
    {{ return(listed | sort) }}
{% endmacro %}


{% macro _listing_results(listing, node) %}
    {% set counts, unlisted = {'listed': 0, 'unlisted': 0, 'excluded': 0}, [] %}
    {% for side, name, status in run_query('select side, table_name, status from ' ~ listing ~ ' order by 2, 1').rows %}
        {% do tieout._count(counts, status, 1) %}
        {% do unlisted.append(name ~ ' on the ' ~ side) if status == 'unlisted' %}
    {% endfor %}
    {{ return([{
        'findings': tieout._finding('no_rows', 'empty' in counts,
            'every table is empty. If that is right, set allow_empty in ' ~ node.name)
            + tieout._finding('unlisted', unlisted, 'no model compares ' ~ unlisted[:20] | join(', ')
            ~ (' and ' ~ unlisted[20:] | length ~ ' more' if unlisted[20:] else '')
            ~ '. Add each with `tieout new`, or to exclude in ' ~ node.name ~ ', and build that again'),
        'rows_checked': counts.listed + counts.unlisted, 'discrepancies': counts.unlisted, 'counts': counts,
    }]) }}
{% endmacro %}
