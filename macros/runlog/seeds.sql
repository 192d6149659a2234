{# What people decided, from seeds. A seed may serve several reconciliations through its column `reconciliation`. #}

{# dbt loads a seed into its old table, by position and with the old types: 4/3/2026 becomes a date, 2.5 becomes 3 where
   all were whole, and a new column does not fit. So a seed that is about to be loaded loses its table first. #}
{% macro _renew_seeds() %}
    {% do return(none) if not execute or flags.WHICH not in ('seed', 'build') %}
    {% set readers = tieout._of_kind(tieout._tieout_models(), ['match', 'breaks', 'fees', 'journal']) %}
    {% for id in readers | sum(attribute='depends_on.nodes', start=[]) | unique(true)
        if id.startswith('seed.') and id in selected_resources and tieout._is_admitted() %}
        {% set seed = graph.nodes[id] %}
        {% set table = adapter.get_relation(seed.database, seed.schema, seed.alias) %}
        {% if table and table.is_table and seed.config.full_refresh is not false
            and not tieout._holds_up_views(table) %}
            {% do tieout._write('drop table ' ~ table.render()) %}
            {% do adapter.cache_dropped(table) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# Where column_types makes a column a date, DuckDB guesses the order of 4/3/2026. Only the file shows that. #}
{% macro _check_seed_dates(seed, columns) %}
    {% set node = tieout._node_of(seed) %}
    {% set names = tieout._names_of(columns | selectattr('type.family', 'in', ['date', 'timestamp', 'timestamptz'])) %}
    {% if names and target.type == 'duckdb' and node and node.resource_type == 'seed' %}
        {% set query %}
            select name, value from (unpivot (from read_csv(
                {{ tieout._literal(node.root_path ~ '/' ~ node.original_file_path) }}, header = true,
                delim = {{ tieout._literal(node.config.delimiter) }}, all_varchar = true, hive_partitioning = false
            )) on columns(*))
            where lower(name) in ({{ tieout._literals(names | map('lower')) }})
                and not {{ tieout._matches('lower(trim(value))', '(?:\\d{4}\\D.*|null|)') }}
            order by all limit 1
        {% endset %}
        {% for name, text in run_query(query).rows %}
            {% do tieout._expect(false, 'in ' ~ seed.identifier ~ ', ' ~ name, text,
                "written year first, as in '2026-03-31'") %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{# A seed's columns as text, by name, and the `rows` that are this check's. None if no seed is given. #}
{% macro _decisions(place, seed, name, required, optional=[]) %}
    {% do return(none) if seed is none %}
    {% do tieout._check_relation(place, seed) %}
    {% set columns, texts, used = tieout._built_columns(seed), {}, [] %}
    {% do return(none) if not columns %}
    {% for wanted in required + optional + ['reconciliation'] %}
        {% set column = tieout._required_column(place, wanted, seed.identifier, columns) if wanted in required
            else tieout._find_column(columns, wanted) %}
        {% do used.append(column) if column %}
        {% do texts.update({wanted: 'nullif(' ~ tieout._column_text(column) ~ ", '')"
            if column else tieout._null_text()}) %}
    {% endfor %}
    {% do tieout._check_seed_dates(seed, used) %}
    {% do tieout._check_addressees(seed, texts.reconciliation, name) if tieout._find_column(used, 'reconciliation') %}
    {# A spreadsheet saves a row that was cleared as a line of commas. #}
    {% set own = 'coalesce({0}, {1}) = {1} and coalesce({2}) is not null'.format(
        texts.reconciliation, tieout._literal(name), texts.values() | join(', ')) %}
    {% set cells, rows = tieout._named(texts.values(), tieout._numbered_names('c', texts)) | join(', '), [] %}
    {% for row in run_query('select {} from {} where {}'.format(cells, seed.render(), own)).rows %}
        {% do rows.append(dict(zip(texts, row))) %}
    {% endfor %}
    {{ return({'relation': seed, 'columns': columns, 'texts': texts, 'own': own, 'rows': rows}) }}
{% endmacro %}


{# A row for a reconciliation that does not read the seed would apply to nothing. #}
{% macro _check_addressees(seed, text, name) %}
    {% set source, names = tieout._node_of(seed), [name] %}
    {% set first_other = 'select min({0}) from {1} where {0} not in ({2})' %}
    {% do return(none) if not source
        or tieout._value_of(first_other.format(text, seed.render(), tieout._literal(name))) is none %}
    {% for node in tieout._tieout_models() if source.unique_id in node.depends_on.nodes %}
        {% set owner = node.config.meta.tieout.kind != 'fees' and graph.nodes.get(tieout._owner(node)) %}
        {% do names.append(tieout._name_of(owner, tieout._checks()) if owner else node.name) %}
    {% endfor %}
    {% set stray = tieout._value_of(first_other.format(text, seed.render(), tieout._literals(names))) %}
    {% if stray is not none %}
        {% do tieout._fail('in ' ~ seed.identifier ~ ", reconciliation names '" ~ stray
            ~ "', and none of that name reads it." ~ tieout._hint(stray, names | unique(true) | list)
            ~ ' Correct the row, or remove it.') %}
    {% endif %}
{% endmacro %}


{# A person types 10.5 for 10.50. #}
{% macro _as_typed_by_hand(column, text) %}
    {{ return(tieout._exact_text(tieout._without_trailing_zeros(text) if tieout._is_number(column.type) else text)) }}
{% endmacro %}


{# dbt guesses a seed's types, and makes 7 of 007. #}
{% macro _check_spelling(decisions, names) %}
    {% for name in names if decisions.rows | selectattr(name) | list %}
        {% set type = tieout._find_column(decisions.columns, name).type %}
        {% if type.family != 'text' %}
            {% do tieout._fail(decisions.relation.identifier ~ ' was loaded with ' ~ name ~ ' as ' ~ type.name
                ~ ", which loses its spelling. Set the seed's column_types to {" ~ name ~ ': '
                ~ tieout._type_sql(tieout._type('text')) ~ '}, and load it with --full-refresh.') %}
        {% endif %}
    {% endfor %}
{% endmacro %}
