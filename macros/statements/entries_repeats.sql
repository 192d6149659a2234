{# The landed rows of settlement files, with `_skipped` on those that do not count and an `entry_id` that is unique
   among the rest. Of a row's repeats, one that names its batch is kept. Of rows that share an id, the earliest keeps
   it. #}
{% macro _entries_once(landing, cells) %}
    {%- set own, units = [], landing.statements | map(attribute='unit') | unique | list -%}
    {%- set has_sightings = 'intraday' in units or 'download' in units -%}
    {%- for name in ['entry_id', 'batch', 'reported_on'] + (['account', 'currency', 'net', 'booked_on', 'value_on',
        'reference', 'processor_reference', 'counterparty'] if has_sightings else []) -%}
        {%- do own.append({'column': tieout._find_column(landing.columns, name), 'alias': '_own__' ~ name}) -%}
    {%- endfor -%}
    {%- set superseded = tieout._superseded_editions(landing.statements) -%}
    with landed as (
    {{ tieout._landed_rows(landing, cells + own) }}
    ),

    {{ 'copies' if has_sightings else 'marked' }} as (
        select
            *,
            {%- if superseded %}
            coalesce(_unbooked, case when _edition in ({{ tieout._literals(superseded) }}) then 'superseded' end)
                as _void,
            {%- else %}
            _unbooked as _void,
            {%- endif %}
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
        {%- for cell in cells %}
        {{ '_unique_id as ' if cell.column.name == 'entry_id' }}{{ tieout._identifier(cell.alias) }},
        {%- endfor %}
        {{ tieout._list(['_file', '_row', '_fault', '_skipped']) }}
    from named
{%- endmacro %}


{# From the CTE `copies` to `replaced`: the OFX transactions that a correction names, deletions themselves, and those
   that a later download of their day shows under the same FITID with another amount or date. #}
{% macro _corrected_rows() -%}
    {%- set shape = {'account': 'varchar', 'sent': 'varchar', 'starts': 'varchar', 'ends': 'varchar',
        'corrects': 'varchar', 'is_deletion': 'boolean'} -%}
    downloaded as (
        select
            _identity,
            _own__processor_reference as fitid,
            _own__booked_on as booked_on,
            _own__net as net,
            _own__counterparty as counterparty,
            unnest(from_json(_sighting, '{{ tojson(shape) }}'))
        from copies
        where _void is null and _sighting is not null
    ),

    last_seen as (
        select * from downloaded
        qualify row_number() over (partition by _identity order by sent desc) = 1
    ),

    replaced as (
        select _identity, 'superseded' as reason
        from last_seen as seen
        where is_deletion
            or exists (
                select 1 from last_seen as correction
                where correction.account = seen.account and correction.corrects = seen.fitid
                    and (seen.corrects is distinct from seen.fitid or correction.sent > seen.sent)
            )
            {#- Some banks number each download from 1, so the FITID alone is no proof. #}
            {%- for name in ('net', 'counterparty') %}
            or exists (
                select 1 from (select distinct account, fitid, {{ name }}, sent, starts, ends from downloaded) as later
                where later.account = seen.account and later.fitid = seen.fitid and later.{{ name }} = seen.{{ name }}
                    and later.sent > seen.sent and later.starts < seen.booked_on and seen.booked_on < later.ends
            )
            {%- endfor %}
    )
{%- endmacro %}
