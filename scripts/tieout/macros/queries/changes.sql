{# Two relations of another engine are compared on DuckDB, but rows that need no second look stay where they are.
   This is a query for the others: whether each is on the left, and the texts of its columns. `sides` are from
   _column_texts, `shared` has the right's name for each left column that is compared, and `keys` are lists of those.
   A row stays if the other side has as many that are the same in each of them, and if each key is whole and pairs it
   with one row alone. #}
{% macro _unsettled_rows(sides, shared, keys) %}
    {%- set alike, places, selects = [], {}, [] -%}
    {%- set state = namespace(are_alike=true) -%}
    {%- for name, other in shared.items() -%}
        {%- set type, other_type = sides.left.types[name], sides.right.types[other] -%}
        {#- Between other types, equal texts need not be equal values. -#}
        {%- set state.are_alike = state.are_alike and (type.name == other_type.name
            or [type.family, other_type.family] | reject('in', ('integer', 'decimal')) | list == []) -%}
        {%- do places.update({name: 'shared_' ~ loop.index}) -%}
        {%- do alike.append({'left': sides.left.texts[name], 'right': sides.right.texts[other]}) -%}
    {%- endfor -%}
    {%- set width = [sides.left.texts | length, sides.right.texts | length] | max -%}
    {%- set cells = tieout._numbered_names('cell_', range(width)) -%}
    {%- for side, own in sides.items() -%}
        {%- set items = tieout._named((own.texts.values() | list + [tieout._null_text()] * width)[:width], cells) -%}
        {%- for texts in alike -%}
            {%- do items.append(tieout._exact(texts[side], tieout._type('text')) ~ ' as shared_' ~ loop.index) -%}
        {%- endfor -%}
        {%- do selects.append('select ' ~ (1 if side == 'left' else -1) ~ ' as side, ' ~ items | join(', ')
            ~ ' from ' ~ own.relation) -%}
    {%- endfor -%}
    {%- set stays = ['sum(side) over (partition by ' ~ places.values() | join(', ') ~ ') = 0'
        if alike and state.are_alike else 'false'] -%}
    {%- for key in keys -%}
        {%- set columns = [] -%}
        {%- for name in key -%}
            {%- do columns.append(places[name]) -%}
        {%- endfor -%}
        {%- do stays.extend(['count(*) over (partition by ' ~ columns | join(', ') ~ ') = 2']
            + tieout._each('@ is not null', columns)) -%}
    {%- endfor -%}
select side = 1, {{ cells | join(', ') }}
from (
    select side, {{ cells | join(', ') }}, {{ stays | join(' and ') }} as stays
    from ({{ selects | join(' union all ') }}) as both_sides
) as judged
where not stays
{% endmacro %}


{# A query for the number of distinct rows that a relation and a query do not have equally often, by the texts of these
   quoted columns. Any engine takes it, so a project needs no package to run it. #}
{% macro _count_unlike_rows(relation, query, columns, text_type) %}
select count(*)
from (
    select 1 as unlike
    from (
        {%- for side, rows in ((1, relation), (-1, '(' ~ query ~ '\n)')) %}
        {{ 'union all ' if loop.last }}select {{ side }} as side
            {%- for column in columns %}, cast({{ column }} as {{ text_type }}) as cell_{{ loop.index }}{% endfor %}
        from {{ rows }} as own
        {%- endfor %}
    ) as both_sides
    {% if columns %}group by {{ tieout._numbered_names('cell_', columns) | join(', ') }}{% endif %}
    having sum(side) <> 0
) as unlike_rows
{% endmacro %}
