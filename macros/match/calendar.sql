{# Days are counted from a Monday, so that a window is a subtraction. A weekend or holiday has the business
   number of the business day before it. #}

{% macro _span(place, given) %}
    {% set parts = modules.re.fullmatch('(\\d{1,3}) *(business |calendar )?days?', given | string | trim | lower) %}
    {% do tieout._expect(parts, place, given, "up to 999 days, such as '3 days' or '2 business days'") %}
    {{ return({'days': parts.group(1) | int, 'day': '_business_day' if parts.group(2) == 'business ' else '_day'}) }}
{% endmacro %}


{# Two rows are in the window if their `day` differs by `days` at most. A pair of bounds, for the right date less the
   left, becomes that too: days are doubled, and the left row is moved to the middle of its window. A cheque's window
   starts no earlier than its own day. `due` is the later bound. #}
{% macro _window(spec, place, given) %}
    {% if given is string or given is not sequence or given is mapping %}
        {% set span = tieout._span(place, given) %}
        {{ return(dict(span, due=span, shown='within ' ~ given)) }}
    {% endif %}
    {% set bounds = [] %}
    {% for text in given | map('string') | map('trim') %}
        {% set span = tieout._span(place, text.lstrip('+-')) %}
        {% do bounds.append(dict(span, days=-span.days) if text.startswith('-') else span) %}
    {% endfor %}
    {% set units = bounds | selectattr('days') | map(attribute='day') | unique | list %}
    {% do tieout._expect(bounds | length == 2 and bounds[0].days <= bounds[1].days and not units[1:], place, given,
        "the least and the most that the right date is after the left, in one unit, as in ['0 days', '30 days']") %}
    {% set day, least, most = (units or [bounds[1].day])[0], bounds[0].days, bounds[1].days %}
    {% set doubled -%}
        (2 * {{ day }} + case
        {%- if spec.text and least < 0 <= most %} when _side = 'left' and _is_cheque then {{ most - least }}
        {%- endif %} when _side = 'left' then {{ least + most }} else 0 end)
    {%- endset %}
    {{ return({'days': most - least, 'day': doubled, 'due': {'days': [most, 0] | max, 'day': day},
        'shown': 'from ' ~ given | join(' to ') ~ ' after the left one'}) }}
{% endmacro %}


{# The condition that the row `t` has been open for too long: by default, for longer than the widest window. #}
{% macro _is_due(spec, given) %}
    {%- set windows = spec.rules | map(attribute='within') | select | map(attribute='due') | sort(attribute='days') -%}
    {%- set day = tieout._parsed(spec.as_of).toordinal() - 1 -%}
    {%- set today = {'_day': day,
        '_business_day': day // 7 * 5 + [day % 7, 4] | min - spec.holidays | select('<=', day) | list | length} -%}
    {%- set sides = tieout._options('sides', given, 'due') if given is mapping else {'left': given, 'right': given} -%}
        coalesce(case t._side
        {%- for side, own in sides.items() %}
            {%- set due = windows[-1] if own is none and windows
                else tieout._span('due', '0 days' if own is none else own) %}
            when '{{ side }}' then t.{{ due.day }} < {{ today[due.day] - due.days }}
        {%- endfor %}
        end, true)
{%- endmacro %}


{# The day numbers of the holidays that fall on weekdays, in order. #}
{% macro _holidays(seed) %}
    {% set columns = tieout._built_columns(seed) if seed is not none else [] %}
    {% set dates = columns | selectattr('type.family', '==', 'date') | list %}
    {% if columns and dates | length != 1 %}
        {% do tieout._expect(not tieout._value_of('select count(*) from ' ~ seed.render()), 'holidays',
            seed.identifier, "a seed with one column of dates, each written year first, as in '2026-04-03'") %}
    {% endif %}
    {% if not dates %}
        {{ return([]) }}
    {% endif %}
    {% do tieout._check_seed_dates(seed, dates) %}
    {% set day = tieout._day_of(tieout._identifier(dates[0].name)) %}
    {{ return(run_query('select distinct {0} from {1} where {0} % 7 < 5'.format(day, seed.render())).rows
        | map('first') | map('int') | sort) }}
{% endmacro %}


{% macro _day_of(date) %}{{ tieout._cast(tieout._days_between("date '0001-01-01'", date), 'bigint') }}{% endmacro %}


{% macro _business_day(holidays) -%}
    {{ tieout._quotient('_day', 7, 'bigint') }} * 5 + least(_day % 7, 4)
    {{- ' - ' ~ tieout._holidays_passed(holidays, 0) if holidays }}
{%- endmacro %}


{# A search by halves, so that a long list of holidays costs a row only a few comparisons. #}
{% macro _holidays_passed(holidays, earlier) %}
    {% set middle = holidays | length // 2 %}
    {{ return('case when _day < {} then {} else {} end'.format(holidays[middle],
        tieout._holidays_passed(holidays[:middle], earlier),
        tieout._holidays_passed(holidays[middle + 1:], earlier + middle + 1)) if holidays else earlier) }}
{% endmacro %}


{% macro _as_date(column) %}
    {% set value = tieout._identifier(column.name) if column else 'null' %}
    {{ return(tieout._cast(tieout._utc_clock(value, column.type) if column and column.type.family == 'timestamptz'
        else value, 'date')) }}
{% endmacro %}
