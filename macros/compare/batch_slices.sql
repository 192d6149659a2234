{# The part of the rows that one batch checks: a shard of the keys, a window of dates, or (empty) all. #}
{% macro _slice(spec, name, as_of, earlier) %}
    {% set shards, window, asked = spec.shards, spec.window, var('tieout_slice', none) %}
    {% set asked = asked.get(name) if asked is mapping else asked %}
    {% if shards and window %}
        {% do tieout._fail('shards and window are both given. Choose one.') %}
    {% elif (shards or window) and not spec.key %}
        {% do tieout._fail('shards and window need a key, which keeps a pair together. Set key.') %}
    {% elif asked == 'all' or not (shards or window) %}
        {{ return({}) }}
    {% elif shards %}
        {% do tieout._expect(asked is none or (asked is integer and 1 <= asked <= shards), 'the var tieout_slice',
            asked, "'all' or a shard from 1 to " ~ shards) %}
        {% set last = tieout._last_counted(name, earlier ~ ' and shards = ' ~ shards) %}
        {{ return({'shards': shards, 'shard': asked or last.get('shard', 0) % shards + 1}) }}
    {% endif %}
    {% set column = tieout._time_column(spec, 'window.column', window.column) %}
    {% do tieout._expect(column.left and column.right, 'window.column', column.name, 'a column of both sides') %}
    {% set start = tieout._parsed(as_of[:10]) - modules.datetime.timedelta(days=window.days - 1) %}
    {{ return({'column': column.name, 'start': start.strftime('%Y-%m-%d')}) }}
{% endmacro %}


{% macro _time_column(spec, place, name) %}
    {% do tieout._expect(name is string, place, name, 'the name of a column') %}
    {% set column = tieout._column_named(name, spec, place) %}
    {% for side in ('left', 'right') if column[side] %}
        {% do tieout._expect(column[side].type.family in ('date', 'timestamp', 'timestamptz') and not column.sensitive,
            place, name, 'a date or timestamp column that is not sensitive') %}
    {% endfor %}
    {{ return(column) }}
{% endmacro %}


{# A date or time against a moment in UTC. The value stands bare, so that an index on it can serve. #}
{% macro _time_is(value, type, operator, moment) %}
    {%- set clock = tieout._typed_literal(moment, 'timestamp') -%}
    {#- Dates reach further than timestamps. -#}
{{ value }} {{ operator }} {{ tieout._cast(clock, 'date') if type.family == 'date'
    else tieout._instant(clock) if type.family == 'timestamptz' else clock }}
{%- endmacro %}


{# `texts` are those of a key's comparable form. md5 gives every engine, and every night, the same shard. #}
{% macro _shard_of(texts, shards) -%}
{{ tieout._from_hex('substr(' ~ tieout._md5(tieout._one_text(texts)) ~ ', 1, 15)') }} % {{ shards }} + 1
{%- endmacro %}


{# From the CTEs left_whole and right_whole to left_placed and right_placed, whose `_skipped` says why a row is not
   checked. A row with no readable key could be of any slice, and so is in all of them. A key is in the window if either
   side puts it there, or a pair whose dates differ would look one-sided. #}
{% macro _placed_rows(spec, slice) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- set date = slice.column and spec.named[slice.column | lower] -%}
    {%- if date -%}
window_keys as (
        {%- for side in ('left', 'right') %}
            {%- set value = tieout._value(date, side) %}
    select
        {{ tieout._list(tieout._named(tieout._comparables(spec.key, side), keys)) }},
        true as _is_inside
    from {{ side }}_whole
    where {{ value }} is null or {{ tieout._time_is(value, date[side].type, '>=', slice.start) }}
            {{- '\n    union distinct' if loop.first }}
        {%- endfor %}
),

{% endif -%}
    {%- for side in ('left', 'right') -%}
        {%- set has_whole_key = tieout._each('@ is not null', tieout._map(tieout._value, spec.key, side, 'r')) -%}
{{ side }}_placed {{ tieout._inlined() }} (
    select
        r.*,
        case
            when
                (r._outcome is null or (r._outcome = 'rejected' and {{ has_whole_key | join(' and ') }}))
        {%- if date %}
                and k._is_inside is null
                then 'outside_window'
        {%- else %}
                and {{ tieout._shard_of(tieout._kept_texts(spec, tieout._input_ids(spec, side, 'r')), slice.shards)
                    }} <> {{ slice.shard }}
                then 'other_shard'
        {%- endif %}
        end as _skipped
    from {{ side }}_whole as r
        {%- if date %}
    left join window_keys as k on {{ tieout._on_key(spec, side, keys) }}
        {%- endif %}
){{ ',\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}
