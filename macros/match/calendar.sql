{# Days are counted from a Monday, so that a window is a subtraction. A weekend or holiday has the business
   number of the business day before it. #}

{% macro _span(place, given) %}
    {% set parts = modules.re.fullmatch('(\\d{1,3}) *(business |calendar )?days?', given | string | trim | lower) %}
    {% do tieout._expect(parts, place, given, "up to 999 days, such as '3 days' or '2 business days'") %}
    {% set day = '_business_day' if parts.group(2) == 'business ' else '_day' %}
    {{ return({'days': parts.group(1) | int, 'day': day}) }}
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
    {% do tieout._expect(bounds | length == 2 and bounds[0].days <= bounds[1].days and units | length <= 1, place,
        given, "the least and the most that the right date is after the left, in one unit, "
        ~ "as in ['0 days', '30 days']") %}
    {% set day, least, most = (units or [bounds[1].day])[0], bounds[0].days, bounds[1].days %}
    {% set cheques = [("_side = 'left' and _is_cheque", most - least)] if spec.text and least < 0 <= most else [] %}
    {% set shift = tieout._case(cheques + [("_side = 'left'", least + most)], 0, none) %}
    {{ return({'days': most - least, 'day': '(2 * ' ~ day ~ ' + ' ~ shift ~ ')',
        'due': {'days': [most, 0] | max, 'day': day},
        'shown': 'from ' ~ given | join(' to ') ~ ' after the left one'}) }}
{% endmacro %}


{# The day numbers of the holidays that fall on weekdays, in order. #}
{% macro _holidays(seed) %}
    {% if seed is none %}
        {{ return([]) }}
    {% endif %}
    {% do tieout._check_relation('holidays', seed) %}
    {% set columns = tieout._columns_of(seed) %}
    {% set dates = columns | selectattr('type.family', '==', 'date') | list %}
    {% if not columns %}
        {% do tieout._not_built(seed) %}
    {% elif dates | length != 1 and tieout._value_of('select count(*) from ' ~ seed.render()) %}
        {% do tieout._expect(false, 'holidays', seed.identifier,
            "a seed with one column of dates, each written year first, as in '2026-04-03'") %}
    {% endif %}
    {% do tieout._check_seed_dates(seed, dates) %}
    {% set days = [] %}
    {% for row in (run_query('select distinct ' ~ tieout._day_of(tieout._identifier(dates[0].name)) ~ ' from '
        ~ seed.render()).rows if dates else []) if row[0] is not none and row[0] | int % 7 < 5 %}
        {% do days.append(row[0] | int) %}
    {% endfor %}
    {{ return(days | sort) }}
{% endmacro %}


{% macro _day_of(date) %}
    {{ return(tieout._cast(tieout._days_between("date '0001-01-01'", date), 'bigint')) }}
{% endmacro %}


{% macro _day_numbers(date, holidays) %}
    {% set day = tieout._parsed(date).toordinal() - 1 %}
    {{ return({'_day': day,
        '_business_day': day // 7 * 5 + [day % 7, 4] | min - holidays | select('<=', day) | list | length}) }}
{% endmacro %}


{% macro _business_day(day, holidays) %}
    {% set weekdays = tieout._quotient(day, 7, 'bigint') ~ ' * 5 + least(' ~ day ~ ' % 7, 4)' %}
    {{ return(weekdays ~ (' - ' ~ tieout._holidays_until(day, holidays, 0) if holidays else '')) }}
{% endmacro %}


{# A search by halves, so that a long list of holidays costs a row only a few comparisons. #}
{% macro _holidays_until(day, holidays, earlier) %}
    {% if not holidays %}
        {{ return(earlier | string) }}
    {% endif %}
    {% set middle = holidays | length // 2 %}
    {{ return(tieout._case([(day ~ ' < ' ~ holidays[middle], tieout._holidays_until(day, holidays[:middle], earlier))],
        tieout._holidays_until(day, holidays[middle + 1:], earlier + middle + 1), none)) }}
{% endmacro %}


{% macro _as_date(column) %}
    {% set value = tieout._identifier(column.name) if column else 'null' %}
    {{ return(tieout._cast(tieout._utc_clock(value, column.type) if column and column.type.family == 'timestamptz'
        else value, 'date')) }}
{% endmacro %}
