{# Spark and Trino copy a CTE's plan to each place that reads it, so a long chain grows beyond what they can work out.
   There, some CTEs become tables, which a post-hook drops. Spark needs that only in a match, where they are marked.
   Trino also runs each copy, and refuses a query of more than 150 stages, so there the CTEs are weighed. #}

{# dbt-trino runs no hook that has `transaction: false`. #}
{% macro _configure_stages() %}
    {% do config(post_hook={'sql': '{{ tieout._drop_stages() }}', 'transaction': true}) %}
{% endmacro %}


{# A stage may read only its own CTEs and those that are marked. #}
{% macro _stage_end(spec, cte) %}
    {{ return('/* stage ' ~ invocation_id ~ ' ' ~ cte ~ ' */' if spec.is_staged else '') }}
{% endmacro %}


{% macro _needs_stages(spec) %}
    {{ return(tieout._copies_plans() and not tieout._repeats_work() and flags.WHICH in ('run', 'build', 'retry')
        and (spec.texts or spec.rules | length > 6)) }}
{% endmacro %}


{# `sql` is a query without its first `with`. #}
{% macro _in_stages(sql) %}
    {% set parts, stored = modules.re.split('/\\* stage ' ~ invocation_id ~ ' (\\w+) \\*/', sql), [] %}
    {% for ctes, name in zip(parts[:-1:2], parts[1::2]) %}
        {% set needed = [] %}
        {% for cte, text in stored if cte in ctes %}
            {% do needed.append(text) %}
        {% endfor %}
        {% set table = tieout._stored_cte(name, 'with ' ~ needed | join ~ ctes.rstrip().rstrip(',')) %}
        {% do stored.append((name, name ~ ' as (select * from ' ~ table ~ '),\n')) %}
    {% endfor %}
    {{ return(tieout._lightened('with ' ~ stored | map('last') | join ~ parts[-1])) }}
{% endmacro %}


{# A model's query, with its heavy CTEs stored where the engine would repeat their work. A CTE's weight is a guess at
   its number of stages: its scans, joins, groupings and windows, and the weight of each CTE that it reads. #}
{% macro _lightened(sql) %}
    {% if not (tieout._repeats_work() and flags.WHICH in ('run', 'build', 'retry')) %}
        {{ return(sql) }}
    {% endif %}
    {% set bodies, last = tieout._split_ctes(sql) %}
    {% set reads = '\\b(?:from|join)\\s+(\\w+)' %}
    {% set uses, weights, needs = modules.re.findall(reads, sql), {}, {} %}
    {% for name, body in bodies.items() | list + [(none, last)] %}
        {% set read = modules.re.findall(reads, body) | select('in', weights) | list %}
        {% set above = read | list %}
        {% set weight = namespace(sum=modules.re.findall('\\b(?:from "|join |group by |distinct )', body) | length
            + modules.re.findall('\\bover \\(\\s*(.*?)(?:order by|\\)|\\n)', body) | unique | list | length) %}
        {% for each in read %}
            {% set weight.sum = weight.sum + weights[each] %}
            {% do above.extend(needs[each]) %}
        {% endfor %}
        {% set ctes = [] %}
        {% for each in bodies if each in above or each == name %}
            {% do ctes.append(each ~ ' as (' ~ bodies[each] ~ ')') %}
        {% endfor %}
        {% set start = 'with ' ~ ctes | join(',\n\n') if ctes else '' %}
        {% if name is none %}
            {{ return(start ~ last) }}
        {% elif weight.sum > 20 or (uses.count(name) - 1) * (weight.sum - 1) > 5 %}
            {% do bodies.update({name: 'select * from ' ~ tieout._stored_cte(name, start)}) %}
            {% do weights.update({name: 1}) or needs.update({name: []}) %}
        {% else %}
            {% do weights.update({name: weight.sum}) or needs.update({name: above | unique | list}) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# The CTE `name`, of all these selects. On Trino each is a stage, so many are gathered in CTEs that can be stored. #}
{% macro _union_cte(name, selects) %}
    {% set ctes, parts = [], [] %}
    {% for some in selects | batch(60) if selects[60:] and tieout._repeats_work() %}
        {% do ctes.append(tieout._union_cte(name ~ '_' ~ loop.index, some)) %}
        {% do parts.append('select * from ' ~ name ~ '_' ~ loop.index) %}
    {% endfor %}
    {% do ctes.append(name ~ ' as (\n    ' ~ (parts or selects) | join('\n    union all\n    ') ~ '\n)') %}
    {{ return(ctes | join(',\n\n')) }}
{% endmacro %}


{# The body of each CTE of a query by its name, and the select that follows them. #}
{% macro _split_ctes(sql) %}
    {% set bodies, at = {}, namespace(depth=0, name=none, start=0, end=0) %}
    {% for token in modules.re.finditer('\'[^\']*\'|"[^"]*"|--.*|/\\*[\\s\\S]*?\\*/|[()]', sql) %}
        {% if token.group() == '(' %}
            {% if not at.depth %}
                {% set head = modules.re.fullmatch('\\s*(?:with|,)\\s*(\\w+) as ', sql[at.end:token.start()]) %}
                {% do return((bodies, sql[at.end:])) if not head %}
                {% set at.name = head.group(1) %}
                {% set at.start = token.end() %}
            {% endif %}
            {% set at.depth = at.depth + 1 %}
        {% elif token.group() == ')' %}
            {% set at.depth = at.depth - 1 %}
            {% if not at.depth %}
                {% do bodies.update({at.name: sql[at.start:token.start()]}) %}
                {% set at.end = token.end() %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return((bodies, sql[at.end:])) }}
{% endmacro %}


{# Stores the CTE `name`, and returns its table. #}
{% macro _stored_cte(name, ctes) %}
    {% set table = this.incorporate(path={'identifier': this.identifier ~ '__tmp_' ~ name}) %}
    {% do tieout._remembered('stages').setdefault(model.unique_id, []).append(table) %}
    {% do tieout._write('drop table if exists ' ~ table) %}
    {% do tieout._write('create table ' ~ table ~ ' as ' ~ ctes ~ '\nselect * from ' ~ name) %}
    {{ return(table) }}
{% endmacro %}


{% macro _drop_stages() %}
    {% for table in (tieout._remembered('stages').pop(model.unique_id, []) if execute else []) %}
        {% do tieout._write('drop table if exists ' ~ table) %}
    {% endfor %}
{% endmacro %}
