{# The batch in a compared table, with its `counts`, its `refusals` and its `standing`. Only one that is
   `counted` is a baseline, or confirms or clears a break. #}
{% macro _judged_batch(compared) %}
    {% set header = fromjson(tieout._value_of('select _inputs from ' ~ compared.render()
        ~ ' where _inputs is not null')) %}
    {% set batch = dict(header.batch, counts={'left': {}, 'right': {}}, reasons={'left': [], 'right': []}, refusals=[],
        header=header) %}
    {% for side, counts in batch.counts.items() %}
        {% set query %}
            select _{{ side }}_outcome, _{{ side }}_reason, sum(_row_count) from {{ compared.render() }}
            where _{{ side }}_outcome is not null
            group by 1, 2 order by 1, 2
        {% endset %}
        {% for outcome, reason, rows in run_query(query).rows %}
            {% do tieout._count(counts, outcome, rows) %}
            {% do batch.reasons[side].append((outcome, reason, rows | int)) if reason is not none %}
        {% endfor %}
    {% endfor %}
    {% do tieout._find_refusals(batch, header.options) %}
    {{ return(dict(batch, standing='refused' if batch.refusals and not batch.override else 'late' if batch.later
        else 'stuck' if batch.same_files_as else 'counted')) }}
{% endmacro %}


{% macro _find_refusals(batch, options) %}
    {% set limits, since = tieout._batch_limits(options), batch.same_files_as %}
    {% for side, other in [('left', 'right'), ('right', 'left')] %}
        {% set counts, unchecked = batch.counts[side], ['dropped', 'not_checked'] %}
        {% set whole = tieout._shrinkage(batch, batch.baseline, side, ['dropped'], limits)
            or tieout._shrinkage(batch, batch.own_baseline, side, ['dropped'], limits) %}
        {# A quiet week shrinks a window on both sides. #}
        {% set is_quiet = batch.slice.start
            and tieout._shrinkage(batch, batch.slice_baseline, other, unchecked, limits) %}
        {% set part = not is_quiet and tieout._shrinkage(batch, batch.slice_baseline, side, unchecked, limits) %}
        {% if not tieout._rows_but(counts, ['dropped']) and not options.allow_empty %}
            {% do tieout._refuse(batch, 'empty', 'has no rows', side, 0) %}
        {% elif whole or part %}
            {% set now, before, then = whole or part %}
            {% set message = 'shrank {}from {} rows on {} to {}, by {:.1f}%, and max_shrink is {}'.format(
                '' if whole else "in tonight's slice ", before, then, now, 100 * (before - now) / before,
                limits.max_shrink.shown) %}
            {% do tieout._refuse(batch, 'shrank', message, side, now, before) %}
        {% endif %}
        {% set rejected, checked = counts.get('rejected', 0), tieout._rows_but(counts, unchecked) %}
        {% if rejected > tieout._rows_allowed(limits.max_rejected, checked) %}
            {% do tieout._refuse(batch, 'rejected', 'had {} of {} rows rejected, and max_rejected is {}'.format(
                rejected, checked, limits.max_rejected.shown), side, rejected, checked) %}
        {% endif %}
    {% endfor %}
    {% if batch.is_ahead %}
        {% do tieout._refuse(batch, 'ahead', 'tieout_as_of, ' ~ batch.as_of ~ ', is more than a day ahead') %}
    {% endif %}
    {% if since and limits.max_unchanged is not none
        and tieout._seconds_from(since, batch.as_of) > limits.max_unchanged %}
        {% do tieout._refuse(batch, 'unchanged', 'the input files have been the same since ' ~ since
            ~ ', and max_unchanged is ' ~ options.max_unchanged ~ (' day(s)' if options.max_unchanged is number)) %}
    {% endif %}
{% endmacro %}


{% macro _refuse(batch, reason, message, side=none, rows=none, against=none) %}
    {% do batch.refusals.append({'side': side, 'reason': reason, 'rows': rows, 'against': against,
        'message': 'the ' ~ side ~ ' side, ' ~ batch.header[side].name ~ ', ' ~ message if side else message}) %}
{% endmacro %}


{# The rows now, those before and their batch, if the side shrank too much. #}
{% macro _shrinkage(batch, baseline, side, left_out, limits) %}
    {% set now = tieout._rows_but(batch.counts[side], left_out) %}
    {% set before = tieout._rows_but(baseline.counts[side], left_out) if baseline else 0 %}
    {{ return(before - now > tieout._rows_allowed(limits.max_shrink, before) and (now, before, baseline.batch)) }}
{% endmacro %}


{% macro _batch_limits(options) %}
    {% set unchanged = options.get('max_unchanged') %}
    {% set seconds = tieout._duration(unchanged ~ ' days' if unchanged is integer else unchanged) %}
    {% do tieout._expect(unchanged is none or seconds is not none, 'max_unchanged', unchanged,
        "a whole number of days, or a time such as '36 hours'") %}
    {{ return({
        'max_unchanged': seconds,
        'max_shrink': tieout._limit('max_shrink', options.get('max_shrink'), '20%', takes_rows=false),
        'max_rejected': tieout._limit('max_rejected', options.get('max_rejected'), '20%'),
    }) }}
{% endmacro %}


{# A share, as '5%' or 0.05, kept as a fraction of whole numbers so that its bound is exact; or a number of rows. #}
{% macro _limit(place, given, default, takes_rows=true) %}
    {% set value = default if given is none else given %}
    {% do return({'rows': value, 'shown': value}) if takes_rows and value is integer and value >= 0 %}
    {% set is_percent = value is string and value.endswith('%') %}
    {% set share = tieout._fraction(value[:-1] | trim, 100) if is_percent else tieout._fraction(value) %}
    {% do tieout._expect(share and share.parts <= share.of, place, value,
        "a share such as '" ~ default ~ "' or 0.5" ~ (', or a whole number of rows' if takes_rows)) %}
    {{ return(dict(share, shown='%g%%' | format(100 * share.parts / share.of))) }}
{% endmacro %}


{# A number from 0 up over the divisor, as so many `parts` `of` a whole number; none for anything else. #}
{% macro _fraction(number, divisor=1) %}
    {% set whole, _, places = (tieout._decimal_literal(number) or '').partition('.') %}
    {{ return({'parts': (whole ~ places) | int, 'of': divisor * 10 ** (places | length)} if whole else none) }}
{% endmacro %}


{% macro _rows_allowed(limit, among) %}
    {{ return(limit.rows if 'rows' in limit else among * limit.parts // limit.of) }}
{% endmacro %}


{% macro _refusal_note(batch) %}
    {{ return('the batch ' ~ batch.as_of ~ ' is refused: ' ~ batch.refusals | join('; ', attribute='message')
        ~ ('. Correct it' if batch.is_ahead else '. Export it again')
        ~ " or, if it is right, give compare override={'" ~ batch.as_of ~ "': 'THE REASON'}.") }}
{% endmacro %}


{% macro _say_refusal(batch, refusals) %}
    {% do tieout._say(batch.name ~ ': ' ~ tieout._refusal_note(dict(batch, refusals=refusals))) %}
{% endmacro %}
