{# What `diff`, `read` and `new` ask, to propose the options of normalize and compare. #}

{# A type's `name` and `family`. `is_spelt_so` is the condition that the text `raw` is just what it would print. #}
{% macro _about_type(spelling) %}
    {% set type = tieout._type(spelling) %}
    {{ return(dict(type, is_nested=tieout._is_nested(type),
        is_spelt_so='raw = ' ~ tieout._as_text(tieout._try_cast('raw', type), type))) }}
{% endmacro %}


{# Whether two types have an exact common form. #}
{% macro _types_meet(one, other) %}
    {{ return(tieout._meeting_type(tieout._type(one), tieout._type(other)) is not none) }}
{% endmacro %}


{# Which of these names no column may have (`reserved`), no key or group (`in_results`), and whether they would do as
   the key of breaks. Also the `private` columns of breaks, and the `entry_columns` of a settlement file. #}
{% macro _reserved_among(names=[]) %}
    {% set found = {'reserved': [], 'in_results': []} %}
    {% for name in names %}
        {% do found.reserved.append(name) if tieout._is_reserved(name) %}
        {% do found.in_results.append(name) if name | lower in tieout._result_names() %}
    {% endfor %}
    {{ return(dict(
        found,
        suit_breaks=0 < names | length <= tieout._most_key_columns()
            and not names | map('lower') | select('in', tieout._break_names()) | list,
        private=tieout._private_columns('breaks'),
        entry_columns=tieout._entry_columns()
    )) }}
{% endmacro %}


{# The decimal `places` of each currency, as ISO 4217 or a processor has them, and the pattern of a `sign`. #}
{% macro _currency_spellings(processor=none) %}
    {% set table = {} %}
    {% for places, codes in tieout._currencies(processor).items() %}
        {% do table.update({}.fromkeys(codes.split(), places)) %}
    {% endfor %}
    {{ return({'places': table, 'sign': tieout._currency_sign()}) }}
{% endmacro %}


{# One column of an export. `rows` has each cell's `raw` and trimmed `text`, and whether it `is_number` in its file.
   `written` has blank cells too, and the `class` of each. #}
{% macro _cells_of_column(landing, header, null_if) %}
    {% set cells -%}
            (
                select null as raw, false as is_number, 'text' as class
                {%- for layout in landing.layouts if header in layout.cells %}
                    {%- set cell = layout.cells[header] %}
                    {%- set type = tieout._type(cell.type) %}
                union all
                select
                    {{ tieout._as_text(tieout._identifier(cell.column), type) }},
                    coalesce({{ cell.is_number or tieout._is_number(type) }}, false),
                    {{ tieout._cell_class(type, cell) }}
                from {{ tieout._landed_files(layout) }}
                {#- The cells of a rejected line may be out of place, and are no evidence. #}
                where {{ layout.is_copy or '_fault is null' }}
                {%- endfor %}
            )
    {%- endset %}
    {% set rows -%}
        (
            select *, {{ tieout._trim('raw') }} as text from {{ cells }}
            where text not in ({{ tieout._literals([''] + null_if) }})
        )
    {%- endset %}
    {% set written -%}
        (from {{ cells }} where raw {{ 'not in (' ~ tieout._literals(null_if) ~ ')' if null_if else 'is not null' }})
    {%- endset %}
    {{ return({'rows': rows, 'written': written}) }}
{% endmacro %}


{# Over a column's `rows`, `is_numeric` holds for a number by either decimal mark, and `shows` for text that only a
   `point` or only a `comma` would read, or a point at least (`either`). `is_bare` holds for digits with no doubtful
   mark. `currencies` and `digits` are whole queries of the CTE `cells`. Over those `written`, `is_misspelt` is
   `strict`'s condition for each family of types. #}
{% macro _cell_questions(negative) %}
    {% set signed = tieout._signed_by_side('text', negative) if negative else 'text' %}
    {% set plain, digits = {}, {} %}
    {% for mark in ('.', ',', none) %}
        {% do plain.update({mark: tieout._plain_number(signed, mark, none, takes_codes=true)}) %}
    {% endfor %}
    {% set point, comma = plain['.'], plain[','] %}
    {% set is_numeric = 'coalesce(' ~ point ~ ', ' ~ comma ~ ') is not null' %}
    {# The conditions before `then` spare most cells the long patterns. #}
    {% set is_marked = "not is_number and (contains(text, '.') or contains(text, ','))" %}
    {% set shows = {
        'point': tieout._when(is_marked, point ~ ' is not null and ' ~ comma ~ ' is null'),
        'comma': tieout._when("not is_number and regexp_matches(text, ',|[.].*[.]')",
            comma ~ ' is not null and ' ~ point ~ ' is null'),
        'either': tieout._when(is_marked, point ~ ' is not null'),
    } %}
    {% set is_misspelt = {} %}
    {% for family in ('decimal', 'boolean', 'uuid', 'other') %}
        {% do is_misspelt.update({family: tieout._is_misspelt('raw', 'class', family)}) %}
    {% endfor %}
    {% set currencies %}
        select
            case when {{ is_numeric }} then {{ tieout._currency_in(signed) }} end,
            min(regexp_extract({{ signed }}, {{ tieout._literal(tieout._currency_sign() ~ '|[A-Z]{3}') }}))
        from cells
        where regexp_matches(text, '[^-0-9.,]')
        group by 1
    {% endset %}
    {% for mark in plain | list + ['bare'] %}
        {% set query %}
            select
                max(length(ltrim({{ tieout._split_part('digits', '.', 1) }}, '-0'))),
                max({{ tieout._places('digits') }}),
                max(length({{ tieout._split_part('digits', '.', 2) }}))
            from (
            {%- if mark == 'bare' %}
                select text as digits from cells
            {%- else %}
                select {{ tieout._written_out('plain') }} as digits from (
                    select distinct case when is_number then {{ point }} else {{ plain[mark] }} end as plain
                    from cells
                )
            {%- endif %}
            )
        {% endset %}
        {% do digits.update({mark: query}) %}
    {% endfor %}
    {% set is_bare = tieout._case([('is_number', tieout._matches('text', '-?\\d{1,38}(?:\\.\\d{1,38})?'))],
        tieout._matches('text', '-?\\d{1,38}')) %}
    {{ return({'is_numeric': is_numeric, 'is_bare': is_bare, 'shows': shows, 'currencies': currencies,
        'digits': digits, 'is_misspelt': is_misspelt}) }}
{% endmacro %}


{# The condition that `text` has the shape of one of these formats; with `or_clear`, that it is a date in one of them or
   in a form that needs no format. #}
{% macro _text_is_date(formats, or_clear=false) %}
    {% set layouts = tieout._map(tieout._format_layout, formats, 'format') %}
    {{ return(tieout._split_time('text', tieout._clear_layouts() + layouts) ~ ' is not null' if or_clear
        else tieout._matches('lower(text)', layouts | map(attribute='regex') | join('|'))) }}
{% endmacro %}


{# An export's control figures, each `stated` beside the one `found`, and the `gaps` among its statements. #}
{% macro _controls_and_gaps(landing, decimal_marks) %}
    {{ return({
        'controls': tieout._controls(tieout._typed_landing(landing), decimal_marks),
        'gaps': tieout._gaps_in(landing.statements) if landing.is_settlement else [],
    }) }}
{% endmacro %}


{# Follows a reader's running balance. The rows of `table` have their `position`, the number of their `moment`, and
   their `place`, `amount` and `balance` as text. #}
{% macro _balance_of_steps(table) %}
    {% set type = tieout._decimal(34, 12) %}
    {% set lines %}
        select make_timestamp(moment) as _when, '' as _file, position as _row, place as _place,
            coalesce(try_cast(amount as {{ type.name }}), 0) as _amount,
            try_cast(balance as {{ type.name }}) as _balance
        from {{ table }}
    {% endset %}
    {{ return(tieout._followed_balance(lines, type, is_per_row=true)) }}
{% endmacro %}


{# Of a normalize model: the `count` of its read rows, the `totals` of those of these columns that are numbers, and
   which of them are `mixed` currencies. #}
{% macro _read_totals(relation, names) %}
    {% set numbers, sums = [], ['count(*)'] %}
    {% for column in tieout._columns_of(relation) if column.name in names and tieout._is_number(column.type) %}
        {% do numbers.append(column) %}
        {% do sums.append(tieout._cast(
            'coalesce(sum(' ~ tieout._addable(tieout._identifier(column.name), column.type) ~ '), 0)', 'text')) %}
    {% endfor %}
    {% set row = run_query('select ' ~ sums | join(', ') ~ ' from ' ~ relation ~ ' where _outcome is null').rows[0] %}
    {{ return({
        'count': row[0],
        'totals': dict(zip(numbers | map(attribute='name'), row[1:])),
        'mixed': tieout._mixed_totals(relation, numbers),
    }) }}
{% endmacro %}
