{# The part of the rows that one batch checks: a shard of the keys, a window of dates, or (empty) all. #}
{% macro _slice(spec, name, as_of, earlier) %}
    {% set shards, window = spec.options.get('shards'), spec.options.get('window') %}
    {% set asked = var('tieout_slice', none) %}
    {% set asked = asked.get(name) if asked is mapping else asked %}
    {% if shards is not none and window is not none %}
        {% do tieout._fail('shards and window are both given. Choose one.') %}
    {% elif (shards is not none or window is not none) and not spec.key %}
        {% do tieout._fail('shards and window need a key, which keeps a pair together. Set key.') %}
    {% elif asked == 'all' %}
        {{ return({}) }}
    {% elif shards is not none %}
        {% do tieout._expect(shards is integer and 1 <= shards <= 1000, 'shards', shards,
            'a whole number from 1 to 1000') %}
        {% do tieout._expect(asked is none or (asked is integer and 1 <= asked <= shards), 'the var tieout_slice',
            asked, "'all' or a shard from 1 to " ~ shards) %}
        {% set last = tieout._last_counted(name, earlier ~ ' and shards = ' ~ shards) %}
        {{ return({'shards': shards, 'shard': asked or last.get('shard', 0) % shards + 1}) }}
    {% elif window is not none %}
        {% do tieout._check_options('window', window, ['column', 'days']) %}
        {% do tieout._expect(window.get('days') is integer and 1 <= window.days <= 36500, 'window.days',
            window.get('days'), 'a whole number from 1 up') %}
        {% set start = tieout._parsed(as_of[:10]) - modules.datetime.timedelta(days=window.days - 1) %}
        {{ return({'column': tieout._time_column(spec, 'window.column', window.get('column')).name,
            'start': start.strftime('%Y-%m-%d')}) }}
    {% endif %}
    {{ return({}) }}
{% endmacro %}


{% macro _time_column(spec, place, name) %}
    {% do tieout._expect(name is string, place, name, 'the name of a column') %}
    {% set column = tieout._columns_named(spec, place, [name])[0] %}
    {% for side in ('left', 'right') if column[side] %}
        {% do tieout._expect(column[side].type.family in ('date', 'timestamp', 'timestamptz') and not column.sensitive,
            place, name, 'a date or timestamp column that is not sensitive') %}
    {% endfor %}
    {{ return(column) }}
{% endmacro %}


{# A date or time against a moment in UTC. The value stands bare, so that an index on it can serve. #}
{% macro _time_is(value, type, operator, moment) %}
    {% set clock = tieout._cast(tieout._literal(moment), 'timestamp') %}
    {# Dates reach further than timestamps. #}
    {% set clock = tieout._cast(clock, 'date') if type.family == 'date' else clock %}
    {{ return(value ~ ' ' ~ operator ~ ' ' ~ (tieout._instant(clock) if type.family == 'timestamptz' else clock)) }}
{% endmacro %}


{# `texts` are those of a key's comparable form. md5 gives every engine, and every night, the same shard. #}
{% macro _shard_of(texts, shards) %}
    {{ return(tieout._from_hex('substr(' ~ tieout._md5(tieout._one_text(texts)) ~ ', 1, 15)')
        ~ ' % ' ~ shards ~ ' + 1') }}
{% endmacro %}


{# From the CTEs left_whole and right_whole to left_placed and right_placed, whose `_skipped` says why a row is not
   checked. A row with no readable key could be of any slice, and so is in all of them. #}
{% macro _placed_rows(spec, slice) %}
    {%- set keys = tieout._numbered_names('_key_', spec.key) -%}
    {%- if slice.get('column') -%}
{{ tieout._window_keys(spec, slice, keys) }},

{% endif -%}
    {%- for side in ('left', 'right') -%}
        {%- set is_outside = 'k._is_inside is null' if slice.get('column')
            else tieout._shard_of(tieout._kept_texts(spec, tieout._input_ids(spec, side, 'r')), slice.shards) ~ ' <> '
            ~ slice.shard -%}
        {%- set has_whole_key = tieout._each('r.@ is not null',
            tieout._identifiers(spec.key | map(attribute=side ~ '.name'))) | join(' and ') -%}
{{ side }}_placed {{ tieout._inlined() }} (
    select
        r.*,
        {{ tieout._case([(
            "(r._outcome is null or (r._outcome = 'rejected' and " ~ has_whole_key ~ ')) and ' ~ is_outside,
            "'outside_window'" if slice.get('column') else "'other_shard'"
        )]) }} as _skipped
    from {{ side }}_whole as r
        {%- if slice.get('column') %}
    left join window_keys as k on {{ tieout._on_key(spec, side, keys) }}
        {%- endif %}
){{ ',\n\n' if loop.first }}
    {%- endfor -%}
{% endmacro %}


{# A key is in the window if either side puts it there, or a pair whose dates differ would look one-sided. #}
{% macro _window_keys(spec, slice, keys) %}
    {%- set column = tieout._find_column(spec.columns, slice.column) -%}
    {%- do tieout._expect(column.left and column.right, 'window.column', column.name, 'a column of both sides') -%}
window_keys as (
    {%- for side in ('left', 'right') %}
        {%- set value = tieout._value(column, side) %}
    select
        {{ tieout._list(tieout._named(tieout._comparables(spec.key, side), keys)) }},
        true as _is_inside
    from {{ side }}_whole
    where {{ value }} is null or {{ tieout._time_is(value, column[side].type, '>=', slice.start) }}
    {%- if loop.first %}
    union distinct
    {%- endif %}
    {%- endfor %}
)
{%- endmacro %}
