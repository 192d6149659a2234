{# What a result was made from: files, code and versions. #}

{% macro _circumstances() %}
    {# Other vars may hold a key or a secret. #}
    {% set own_vars = {} %}
    {% for name, value in (invocation_args_dict.get('vars') or {}).items() if name.startswith('tieout_') %}
        {% do own_vars.update({name: tieout._plain(value)}) %}
    {% endfor %}
    {% set commits = [tieout._has_plugin() and tieout._ask_plugin('git_commit')]
        + tieout._map(env_var, ['TIEOUT_GIT_COMMIT', 'GITHUB_SHA', 'CI_COMMIT_SHA', 'DBT_CLOUD_GIT_SHA'], '') %}
    {{ return({
        'batch': tieout._as_of(),
        'vars': own_vars,
        'git_commit': commits | select | first | default(none),
        'tieout_version': tieout._version(),
        'dbt_version': dbt_version,
        'engine_version': target.type ~ ' '
            ~ modules.re.search('\\d[\\w.-]*', tieout._value_of('select ' ~ tieout._engine_version())).group(0),
    }) }}
{% endmacro %}


{# By name, hashes of the text, options and uses of these nodes as the project has them now, and of the SQL of those
   that `ran`. Two versions of a model share a name, so the earlier goes by its id. #}
{% macro _code_of(nodes, ran={}) %}
    {% set code, mark = {}, tieout._of_this_batch() %}
    {% for node in nodes | sort(attribute='unique_id', reverse=true) %}
        {% if node.resource_type == 'source' %}
            {% set options = tieout._export_options(node) %}
            {% set place = {'path': tieout._md5_of(options.get('path'))} if options
                else {'table': tieout._md5_of(node.relation_name)} %}
            {% do code.update({node.source_name ~ '.'
                ~ node.name: dict(place, options=tieout._md5_of(dict(options, path=none)))}) %}
        {% else %}
            {% set lines, sql = [], ran.get(node.unique_id, {}).get('sql') or '' %}
            {# How normalize reads an export depends on the night's cells. Its options stand for that part. #}
            {% for line in (modules.re.sub('(?s)with source_rows as .*\nfrom judged', 'normalize', sql)
                if sql and tieout._reads_export(node) else sql).splitlines() %}
                {% do lines.append(line) if mark not in line %}
            {% endfor %}
            {% do code.update({node.unique_id if node.name in code else node.name: dict(
                {'sql': local_md5(lines | join('\n'))} if lines else {},
                **tieout._once('hashes', node.unique_id, tieout._hashes_of, node))}) %}
        {% endif %}
    {% endfor %}
    {{ return(dict(code | dictsort)) }}
{% endmacro %}


{# A source's path is left out, as it may name the night. #}
{% macro _code_hash(code, only=none) %}
    {% set lasting = {} %}
    {% for name, parts in code.items() %}
        {% do lasting.update({name: dict(parts.items() | selectattr(0, 'in', only or parts)
            | rejectattr(0, '==', 'path'))}) %}
    {% endfor %}
    {{ return(tieout._md5_of(lasting)) }}
{% endmacro %}


{# The exports behind these nodes. A model that was skipped has read nothing. #}
{% macro _input_files(nodes, ran={}) %}
    {% set files, has_plugin = [], tieout._has_plugin() %}
    {% for node in nodes.values() | sort(attribute='name') if tieout._status(ran, node) != 'skipped'
        and (has_plugin and tieout._meta_of(node).kind == 'normalize' or tieout._reads_export(node)) %}
        {% set request = {'model': node.relation_name or '', 'is_broken': tieout._status(ran, node) == 'error'} %}
        {% for file in (tieout._ask_plugin('inputs', request) if has_plugin
            else tieout._loads_of(node) | map(attribute='inputs') | select | sum(start=[])) %}
            {% do files.append(dict({'model': node.name}, **file)) %}
        {% endfor %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}


{# A sum of the rows' hashes, so that their order does not count. docs/reference.md states the policy. #}
{% macro _digest(relation, kind=none) %}
    {% set names, cells = [], [] %}
    {% set kept = '_(side|id|amount|currency|outcome|reason|match)' if kind == 'match'
        else '(?!(_inputs|_stage|_(left|right)_detail|((left|right)__)?_(file|row))$)[\\s\\S]*' %}
    {% for column in tieout._columns_of(relation) | sort(attribute='name') if modules.re.fullmatch(kept, column.name) %}
        {% set text = tieout._column_text(column) %}
        {% do names.append(column.name | lower) %}
        {% do cells.append(tieout._exact(text, column.type) if column.type.family == 'text' else text) %}
    {% endfor %}
    {% set number = tieout._cast(tieout._from_hex('substr(row_hash, @, 15)'), 'decimal(20,0)') %}
    {% set sums = tieout._each(tieout._to_text('coalesce(sum(' ~ number ~ '), 0)'), ['1', '16', '31', '46']) %}
    {% set query %}
        with hashes {{ tieout._stepwise() }} (
            select {{ tieout._sha256(tieout._one_text(cells)) }} as row_hash from {{ relation }}
            {{ "where _reason is distinct from 'after_as_of'" if kind == 'match' }}
        )
        select {{ tieout._sha256(([tieout._literal(tojson(names))] + sums) | join(" || ' ' || ")) }} from hashes
    {% endset %}
    {{ return(tieout._value_of(query)) }}
{% endmacro %}
