{# The SQL side of the Python plugin, which lands an export as Parquet. #}

{# A source's meta.tieout. dbt would let a table's replace its source's, where these add up. #}
{% macro _export_options(source) %}
    {% set options = {} %}
    {% for meta in (source.source_meta, source.meta, source.config.get('meta') or {})
        if meta.get('tieout') is not none %}
        {% do tieout._expect(meta.tieout is mapping, tieout._export_place(source), 'no dictionary',
            'options such as {path: exports/orders.csv}') %}
        {% do options.update(meta.tieout) %}
    {% endfor %}
    {{ return(options) }}
{% endmacro %}


{% macro _export_place(source) %}{{ source.source_name }}.{{ source.name }}: meta.tieout{% endmacro %}


{# Other engines have no plugin. There the same source is a table, which `tieout load` or something else has filled. #}
{% macro _is_export(node, relation) %}
    {% set options = tieout._export_options(node) if node and node.resource_type == 'source' else {} %}
    {% do return(options != {}) if not options or target.type == 'duckdb' or tieout._load_of(node) %}
    {% set place, can_load = tieout._export_place(node), target.type == 'postgres' %}
    {% if options.trailer or options.control_file %}
        {% do tieout._fail(place ~ ' declares a control, which only a DuckDB target can check'
            ~ (', or `tieout load`. Run that.' if can_load else '. Remove it for this target.')) %}
    {% elif not tieout._exists(relation) %}
        {% do tieout._fail(place ~ ' is read only on DuckDB. On ' ~ target.type ~ ', load the export into the table '
            ~ relation.render() ~ (' with `tieout load`.' if can_load else '.')) %}
    {% endif %}
    {{ return(false) }}
{% endmacro %}


{# `wanted` are the headers that the model reads. They also show which row is the header. #}
{% macro _land(source, wanted, may_lack=false) %}
    {% if tieout._load_of(source) %}
        {% set landing = tieout._loaded_landing(source, wanted) %}
    {% else %}
        {% set place, options = tieout._export_place(source), tieout._export_options(source) %}
        {% do tieout._check_export(place, options) %}
        {% set landing = tieout._ask_plugin('land', {'source': place, 'options': options, 'wanted': wanted,
            'may_lack': may_lack, 'model': this.render(), 'as_of': tieout._as_of()}) %}
        {% set kind = tieout._export_kind(landing) %}
        {% do landing.warnings.extend(kind.warnings(landing)) if kind.warnings %}
    {% endif %}
    {% for warning in landing.warnings %}
        {% do exceptions.warn(model.name ~ ': ' ~ warning) %}
    {% endfor %}
    {{ return(tieout._typed_landing(landing)) }}
{% endmacro %}


{% macro _export_kind(landing) %}
    {% for flag, kind in tieout._export_kinds().items() if landing.get(flag) %}
        {{ return(kind) }}
    {% endfor %}
    {{ return({'rows': tieout._landed_rows, 'marks': []}) }}
{% endmacro %}


{% macro _check_export(place, options) %}
    {% if not tieout._has_plugin() %}
        {% do tieout._fail(place
            ~ ' needs the Python package. Install it, and add `plugins: [{module: tieout.plugin}]` to the profile.') %}
    {% endif %}
    {% set known = tieout._once('plugin', 'options', tieout._ask_plugin, 'option_names') %}
    {% for name in options if name not in known %}
        {% do tieout._fail(place ~ " has no option '" ~ name ~ "'." ~ tieout._hint(name, known)) %}
    {% endfor %}
    {% do tieout._fail(place ~ ' ' ~ tieout._holds_secret(options)) if tieout._holds_secret(options) %}
{% endmacro %}


{# The options travel in SQL, which dbt logs, so a secret among them is stopped here. Returns what to say of it. #}
{% macro _holds_secret(options) %}
    {% set path = options.get('path', '') | string %}
    {% set is_file_url = modules.re.match('(s3a?|sftp|gc?s|az|abfss?)://', path) %}
    {% if not modules.re.fullmatch('\\w+', options.get('url_env', 'unset') | string)
        or '://' in path and not is_file_url %}
        {{ return('takes no URL but one of files, with s3://, sftp://, gs:// or az://. '
            ~ "Put a database's URL in an environment variable, and its name in url_env (--url-env).") }}
    {% elif not modules.re.fullmatch('\\w+', options.get('credentials_env', 'unset') | string) or is_file_url
        and modules.re.search('(?i)://[^/]*:(?!\\d+/).*@|://[^/]*:[^/]*@|[?&](x-\\w+-|sig|token|pass|se=|sv=)', path) %}
        {{ return('takes no password or signature in a URL. Put credentials in environment variables, such as '
            ~ 'AWS_SECRET_ACCESS_KEY or SFTP_PASSWORD. credentials_env (--credentials-env) sets their prefix.') }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{% macro _typed_landing(landing) %}
    {% for column in landing.columns %}
        {% do column.update(type=tieout._type(column.type)) %}
    {% endfor %}
    {{ return(landing) }}
{% endmacro %}
