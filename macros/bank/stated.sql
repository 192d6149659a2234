{% macro _stated(spec, options) %}
    {{ return({'opening': tieout._opening_balances(spec, options.get('balance'))}) }}
{% endmacro %}


{# By side, the balance before its first row, as the side's running `balance` column gives it. That column is the file's
   control: a row that is missing or wrong breaks the chain, whatever order the rows are in. #}
{% macro _opening_balances(spec, given) %}
    {% set role, openings = given and tieout._role(spec, 'balance', given, true), {} %}
    {% for side in ('left', 'right') if role and role[side] %}
        {% do tieout._expect(tieout._is_number(role[side].type) and spec.date, 'balance', role[side].name,
            'a number column of ' ~ spec[side].name ~ ', with match given a date') %}
        {% do tieout._expect(not spec.by, 'balance', role[side].name, 'left out where by keeps accounts apart') %}
        {% set own = spec[side].own %}
        {% set lines %}
            select
                {{ tieout._as_date(spec.date[side]) }} as _when,
                {{ '_file, _row' if '_row' in own else '0 as _file, cast(null as integer) as _row' }},
                {{ tieout._money(spec, spec.amount, side) }} as _amount,
                {{ tieout._money(spec, role, side) }} as _balance,
                {{ "'row ' || " ~ tieout._cast('_row', 'text') ~ " || ' of ' || " ~ tieout._cast('_file', 'text')
                    if '_row' in own else tieout._as_text(tieout._identifier(spec.id[side].name), spec.id[side].type)
                }} as _place
            from {{ spec[side].relation }}
            where {{ tieout._identifier(spec.amount[side].name) }} is not null
            {{ "and _outcome is distinct from 'dropped'" if own }}
        {% endset %}
        {% set followed = tieout._followed_balance(lines, spec.amount_type) %}
        {% if followed.problem %}
            {% do tieout._fail(spec[side].name ~ ": the running balance in '" ~ role[side].name ~ "' is broken. "
                ~ followed.problem
                ~ ' A row is missing, repeated, unreadable or has the wrong sign: export it again.') %}
        {% endif %}
        {% do openings.update({side: followed.openings | first | default(none)}) %}
    {% endfor %}
    {{ return(openings) }}
{% endmacro %}
