{# What a node's SQL depends on beside its own text. dbt notes only what parsing happens to call, so these are read from
   the texts: a word that names a macro counts as a call of it. #}

{# By name, hashes of its `file`, `options`, `macros` and `settings`, and of each `var NAME` and `env NAME`. A var from
   the command line also has a `--vars NAME`. #}
{% macro _hashes_of(node) %}
    {% set project, given = tieout._once('graph', 'project', tieout._project), invocation_args_dict.get('vars') or {} %}
    {% set meta, vars = tieout._meta_of(node), {} %}
    {% for package in (node.package_name, project.name) if package in project.packages %}
        {% set declared = project.packages[package].vars %}
        {% do vars.update(declared) %}
        {% do vars.update(declared[node.package_name]) if declared.get(node.package_name) is mapping %}
    {% endfor %}
    {% do vars.update(given) %}
    {% set hooks = (node.config.get('pre-hook') or []) + (node.config.get('post-hook') or []) %}
    {% set hooks = hooks | map(attribute='sql') | list + [node.config.get('sql_header') or '']
        + (project.start_hooks if node.resource_type != 'seed' else []) %}
    {% set texts, reached, named, variables = [node.raw_code, node.config.materialized] + hooks, {}, {}, {} %}
    {% set listed = tieout._check_kinds().get(meta.kind, {}).listed %}
    {% set settings = {'hooks': hooks, 'meta': dict(node.config.get('meta') or {}, tieout=none),
        'listed': listed(node) if listed else none} %}
    {% for text in texts %}
        {% set found = tieout._once('mentions', text, tieout._mentions_in, text, project.macros) %}
        {% for word in found.macros if word not in reached %}
            {% do reached.update({word: project.macros[word]}) %}
            {% do texts.extend(project.macros[word]) %}
        {% endfor %}
        {% for name in (vars | list if '' in found.vars else []) + found.vars
            if name and name not in named and (name in found.vars or not name.startswith('tieout_')) %}
            {% do named.update({name: vars.get(name)}) %}
            {% do texts.append(vars[name] | string) if name in vars %}
        {% endfor %}
        {% do variables.update(found.variables) %}
        {% for key in ['materialized', 'column_types', 'delimiter'] + found.settings if key not in settings %}
            {% do settings.update({key: node.config.get(key)}) %}
        {% endfor %}
    {% endfor %}

    {% set uses = {'file': node.checksum.checksum[:32], 'options': tieout._md5_of(meta),
        'macros': tieout._md5_of(reached), 'settings': tieout._md5_of(settings)} %}
    {% for name, value in named.items() %}
        {% do uses.update({'var ' ~ name: tieout._md5_of([node.unique_id, name, value])}) %}
        {% do uses.update({'--vars ' ~ name: 'given'}) if name in given %}
    {% endfor %}
    {% for name in (modules.re.findall('[\'"](\\w+)[\'"]', texts | join('\n')) if '' in variables else []) %}
        {% do variables.setdefault(name, true) %}
    {% endfor %}
    {# One that is needed and not set here has no other value: this command could not build the node at all. #}
    {% for name, has_default in variables.items() if name and not name.startswith('DBT_ENV_SECRET') %}
        {% set value = env_var(name, '\x00') %}
        {% do uses.update({'env ' ~ name: tieout._md5_of([node.unique_id, name, value])})
            if has_default or value != '\x00' %}
    {% endfor %}
    {{ return(uses) }}
{% endmacro %}


{# The `macros`, `vars`, environment `variables` and `settings` that a text names. A computed name is '': it may be any
   var, or any variable that the texts have in quotes. #}
{% macro _mentions_in(text, macros) %}
    {% set argument, variables = '\\s*\\(\\s*(?:[\'"]([^\'"]+)[\'"]\\s*([,)]))?', {} %}
    {% for name, next in modules.re.findall('\\benv_var' ~ argument, text) %}
        {% do variables.update({name: next == ','}) %}
    {% endfor %}
    {{ return({
        'macros': modules.re.findall('\\w+', text) | select('in', macros) | unique(true) | list if macros else [],
        'vars': modules.re.findall('\\bvar(?:\\.has_var)?' ~ argument, text) | map('first') | list,
        'variables': variables,
        'settings': modules.re.findall('\\bconfig\\.(?:get|require)' ~ argument, text) | map('first') | list,
    }) }}
{% endmacro %}


{# The project's `name`, `start_hooks` and `packages`, and by the word that calls them the texts of the `macros` that
   are neither dbt's nor ours. A command puts its own reading of the packages in the graph. #}
{% macro _project() %}
    {% set packages, macros = graph.get('packages') or {}, {} %}
    {% for name, package in ({} if packages else adapter.config.load_dependencies()).items() %}
        {% set own, holder = {}, name not in ('dbt', 'tieout') and context.get(name) %}
        {% for each, macro in (holder.items() if holder is mapping else []) if macro.macro is defined %}
            {% do own.update({each: macro.macro.macro_sql}) %}
        {% endfor %}
        {% do packages.update({name: {'macros': own, 'vars': package.vars.to_dict(),
            'is_root': name == project_name}}) %}
    {% endfor %}
    {% set dispatched = '^materialization_(\\w+)_\\w+$|^\\w+?__(?:(tieout)_\\w+)?' %}
    {% for _, package in packages | dictsort %}
        {% for name, text in package.macros | dictsort(true) %}
            {% for word in [name, modules.re.sub(dispatched, '\\1\\2', name)] | unique(true) %}
                {% do macros.setdefault(word, []).append(text) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set root = (packages.items() | selectattr('1.is_root') | first)[0] %}
    {% set hooks = tieout._nodes_like('^operation\\.' ~ root ~ '\\.') | selectattr('tags.0', '==', 'on-run-start') %}
    {{ return({'name': root, 'packages': packages, 'macros': macros,
        'start_hooks': hooks | sort(attribute='index') | map(attribute='raw_code') | list}) }}
{% endmacro %}
