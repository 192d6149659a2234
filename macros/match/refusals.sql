{# A refusal is a person's word that some rows are not one match. The match's table keeps each as rows with no side,
   with its label in `_refusal` and a member in `_refused`, and the closing hands it on while those are open. #}

{# The CTE `refusals`, from the decisions and the closed month, and the CTE `without_refused`: `rows`, with what a rule
   has matched against a refusal open again. #}
{% macro _without_refused(spec, rows, kept) -%}
refusals as (
    {%- if spec.decisions %}
    select
        _decision as _refusal,
        {{ tieout._member_name(spec.record, 'd', 'd._row_id', 'd._content', 'd._decision') }} as _refused
    from judged_decisions as d
    where _action = 'not_a_match' and _status = 'applied'
    {%- endif %}
    {{- '\n    union distinct' if spec.decisions and spec.carried }}
    {%- if spec.carried %}
    select
        {{ tieout._carried_text('id', spec.carried.columns) }} as _refusal,
        {{ tieout._carried_text('_reference', spec.carried.columns) }} as _refused
    from {{ spec.carried.relation }}
    where status = 'refused'
    {%- endif %}
),

ruled_members as (
    select
        _match as _group,
        {{ tieout._member_name(spec.record, 't', tieout._as_text('t._id', spec.id_type),
            tieout._row_fingerprint(spec, 't'), 't._match') }} as _refused
    from {{ rows }} as t
    where _match is not null and _rule not in ('manual_match', 'write_off')
),

without_refused as (
    select
        {{ tieout._list(tieout._each('t.@', kept + ['_outcome', '_rule', '_is_twin', '_doubt'])) }},
        case when r._group is null then t._match end as _match,
        (t._is_open or r._group is not null) as _is_open
    from {{ rows }} as t
    left join ({{ tieout._refused_groups('ruled_members', 'refusals') }}) as r on t._match = r._group
)
{%- endmacro %}


{# A row as a member of its `group`, in words that outlast a new export and a month's end. #}
{% macro _member_name(record, alias, id, fingerprint, group=none) %}
    {%- set name -%}
        {{ alias }}._side || ' ' || {{ fingerprint }} || ' '
        || case when {{ tieout._is_numbered(record, alias) }} then '' else {{ tieout._without_month(id) }} end
    {%- endset -%}
    {%- set copy = 'row_number() over (partition by {}, {} order by {}._n)'.format(group, name, alias) -%}
    {{ name }} || '#' || {{ tieout._to_text(copy if group else '1') }}
{%- endmacro %}


{# A query for each `_group` of `members` that is just what one of `refusals` names. #}
{% macro _refused_groups(members, refusals) -%}
    select distinct m._group
    from (select _group, _refused, count(*) over (partition by _group) as _size from {{ members }}) as m
    inner join (
        select _refusal, _refused, count(*) over (partition by _refusal) as _size from {{ refusals }}
        where _refusal is not null
    ) as r on m._refused = r._refused and m._size = r._size
    group by m._group, r._refusal, m._size
    having count(*) = m._size
{%- endmacro %}
