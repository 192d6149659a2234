{# The landed rows of settlement files, with `_skipped` on those that do not count and an `entry_id` that is unique
   among the rest. Of a row's repeats, one that names its batch is kept. Of rows that share an id, the earliest keeps
   it. #}
{% macro _entries_once(landing, cells) %}
    {% set helpers, units = [], landing.statements | map(attribute='unit') | unique | list %}
    {% set has_sightings = 'intraday' in units or 'download' in units %}
    {% for name in ['entry_id', 'batch', 'reported_on'] + (['account', 'currency', 'net', 'booked_on', 'value_on',
        'reference', 'processor_reference', 'counterparty'] if has_sightings else []) %}
        {% do helpers.append({'column': tieout._find_column(landing.columns, name), 'alias': '_own__' ~ name}) %}
    {% endfor %}
    {% set items = [] %}
    {% for cell in cells %}
        {% do items.append(tieout._aliased('_unique_id' if cell.column.name == 'entry_id'
            else tieout._identifier(cell.alias), cell.alias)) %}
    {% endfor %}
    {% set superseded = tieout._superseded_editions(landing.statements) %}
    {% set void = 'coalesce(_unbooked, ' ~ tieout._when('_edition in (' ~ tieout._literals(superseded) ~ ')',
        "'superseded'") ~ ')' if superseded else '_unbooked' %}
    {% set query -%}
    with landed as (
    {{ tieout._landed_rows(landing, cells + helpers) }}
    ),

    {{ 'copies' if has_sightings else 'marked' }} as (
        select
            *,
            {{ void }} as _void,
            case
                when _void is not null then _void
                when row_number() over (partition by _identity, _void order by _own__batch is null, _file, _row) > 1
                    then 'repeated'
            end as _skipped
        from landed
    ),
    {%- if has_sightings %}

    {{ tieout._intraday_rows(landing.statements) if 'intraday' in units else tieout._corrected_rows() }},

    marked as (
        select
            copies.* replace (
                coalesce(_void, replaced.reason) as _void, coalesce(_skipped, replaced.reason) as _skipped
            )
        from copies
        left join replaced on copies._identity = replaced._identity
    ),
    {%- endif %}

    named as (
        select
            *,
            case
                when dense_rank() over (
                    partition by _own__entry_id, _void order by _own__reported_on, _identity
                ) = 1 then _own__entry_id
                else _own__entry_id || ' ' || left(_identity, 16)
            end as _unique_id
        from marked
    )

    select
        {{ tieout._list(items + ['_file', '_row', '_fault', '_skipped']) }}
    from named
    {%- endset %}
    {{ return(query) }}
{% endmacro %}
