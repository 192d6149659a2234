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
