{# What a node's SQL depends on beside its own text. dbt notes only what parsing happens to call, so these are read from
   the texts: a word that names a macro counts as a call of it. #}

{# By name, hashes of its `macros` and `settings`, and of each `var NAME` and `env NAME`. A var from the command line
   also has a `--vars NAME`. #}
{% macro _uses_of(node) %}
    {{ return(tieout._once('uses', node.unique_id, tieout._find_uses, node)) }}
{% endmacro %}


{% macro _find_uses(node) %}
    {% set project, given = tieout._once('graph', 'project', tieout._project), invocation_args_dict.get('vars') or {} %}
    {% set vars = {} %}
    {% for package in (node.package_name, project.name) %}
        {% set declared = project.vars.get(package, {}) %}
        {% do vars.update(declared) %}
        {% do vars.update(declared[node.package_name]) if declared.get(node.package_name) is mapping %}
    {% endfor %}
    {% do vars.update(given) %}
    {% set hooks = (node.config.get('pre-hook') or []) + (node.config.get('post-hook') or []) %}
    {% set hooks = hooks | map(attribute='sql') | list + [node.config.get('sql_header') or '']
        + (project.start_hooks if node.resource_type != 'seed' else []) %}
    {% set texts, reached, named, variables = [node.raw_code, node.config.materialized] + hooks, {}, {}, {} %}
    {% set listed = tieout._check_kinds().get(tieout._meta_of(node).get('kind'), {}).get('listed') %}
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

    {% set uses = {'macros': tieout._md5_of(reached), 'settings': tieout._md5_of(settings)} %}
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


{# The project's `name` and `start_hooks`, the `vars` that each package declares, and by the word that calls them the
   texts of the `macros` that are neither dbt's nor ours. A command puts its own reading of the packages in the
   graph. #}
{% macro _project() %}
    {% set packages, macros, vars = graph.get('packages') or {}, {}, {} %}
    {% for name, package in ({} if packages else adapter.config.load_dependencies()).items() %}
        {% set own = {} %}
        {% for each, macro in (context.get(name) if name not in ('dbt', 'tieout') and context.get(name) is mapping
            else {}).items() if macro.macro is defined %}
            {% do own.update({each: macro.macro.macro_sql}) %}
        {% endfor %}
        {% do packages.update({name: {'macros': own, 'vars': package.vars.to_dict(),
            'is_root': name == project_name}}) %}
    {% endfor %}
    {% for name, package in packages | dictsort %}
        {% do vars.update({name: package.vars}) %}
        {% for each, text in package.macros | dictsort(true) %}
            {% for word in [each, modules.re.sub('^materialization_(\\w+)_\\w+$|^\\w+?__(?:(tieout)_\\w+)?', '\\1\\2',
                each)] | unique(true) %}
                {% do macros.setdefault(word, []).append(text) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set name = (packages.items() | selectattr('1.is_root') | first)[0] %}
    {% set hooks = graph.nodes.values() | selectattr('resource_type', '==', 'operation')
        | selectattr('package_name', '==', name) | selectattr('tags.0', '==', 'on-run-start') %}
    {{ return({'name': name, 'vars': vars, 'macros': macros,
        'start_hooks': hooks | sort(attribute='index') | map(attribute='raw_code') | list}) }}
{% endmacro %}
