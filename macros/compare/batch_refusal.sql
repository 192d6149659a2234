{# The batch in a compared table, with its `counts`, its `refusals` and its `standing`. Only one that is
   `counted` is a baseline, or confirms or clears a break. #}
{% macro _judged_batch(compared) %}
    {% set header = tieout._header_of(compared) %}
    {% if 'batch' not in header %}
        {% do tieout._fail(compared.identifier ~ ' was built by an earlier tieout. Build it again.') %}
    {% endif %}
    {% set batch = dict(header.batch, counts={}, reasons={}, refusals=[], header=header) %}
    {% for side in ('left', 'right') %}
        {% set counts, reasons = {}, [] %}
        {% for outcome, reason,
            rows in run_query(tieout._each('select _@_outcome, _@_reason, sum(_row_count) from ', [side])[0]
            ~ compared.render() ~ ' where _' ~ side ~ '_outcome is not null group by 1, 2 order by 1, 2').rows %}
            {% do tieout._count(counts, outcome, rows) %}
            {% do reasons.extend([(outcome, reason, rows | int)] if reason is not none else []) %}
        {% endfor %}
        {% do batch.counts.update({side: counts}) %}
        {% do batch.reasons.update({side: reasons}) %}
    {% endfor %}
    {% for side in ('left', 'right') %}
        {% do batch.refusals.extend(tieout._refusals(batch, side, header[side].name, header.options)) %}
    {% endfor %}
    {% do batch.refusals.extend(tieout._untimely(batch, header.options)) %}
    {% do batch.update({'standing': 'refused' if batch.refusals and not batch.override else 'late' if batch.later
        else 'stuck' if batch.same_files_as else 'counted'}) %}
    {{ return(batch) }}
{% endmacro %}


{% macro _refusals(batch, side, source, options) %}
    {% set limits = tieout._batch_limits(options) %}
    {% set counts = batch.counts[side] %}
    {% set rows, checked = tieout._rows_but(counts, ['dropped']),
        tieout._rows_but(counts, ['dropped', 'not_checked']) %}
    {% set found = [] %}
    {% if not rows and not options.get('allow_empty') %}
        {% do found.append(('empty', 0, none, 'has no rows')) %}
    {% endif %}
    {% set whole = tieout._shrinkage(batch, batch.baseline, side, ['dropped'], limits)
        or tieout._shrinkage(batch, batch.get('own_baseline'), side, ['dropped'], limits) %}
    {% set parts = {} %}
    {% for each in ('left', 'right') %}
        {% do parts.update({each: tieout._shrinkage(batch, batch.slice_baseline, each,
            ['dropped', 'not_checked'], limits)}) %}
    {% endfor %}
    {# A quiet week shrinks a window on both sides. #}
    {% set part = none if batch.slice.get('start') and parts.left and parts.right else parts[side] %}
    {% if not found and (whole or part) %}
        {% set now, before, since = whole or part %}
        {% do found.append(('shrank', now, before, 'shrank ' ~ ('' if whole else "in tonight's slice ") ~ 'from '
            ~ before ~ ' rows on ' ~ since ~ ' to ' ~ now ~ ', by ' ~ (100 * (before - now) / before) | round(1)
            ~ '%, and max_shrink is ' ~ limits.max_shrink.shown)) %}
    {% endif %}
    {% if counts.get('rejected', 0) > tieout._rows_allowed(limits.max_rejected, checked) %}
        {% do found.append(('rejected', counts.rejected, checked, 'had ' ~ counts.rejected ~ ' of ' ~ checked
            ~ ' rows rejected, and max_rejected is ' ~ limits.max_rejected.shown)) %}
    {% endif %}
    {% set refusals = [] %}
    {% for reason, figure, against, complaint in found %}
        {% do refusals.append({'side': side, 'reason': reason, 'rows': figure, 'against': against,
            'message': 'the ' ~ side ~ ' side, ' ~ source ~ ', ' ~ complaint}) %}
    {% endfor %}
    {{ return(refusals) }}
{% endmacro %}


{# The refusals that concern the batch as a whole, and so have no side. #}
{% macro _untimely(batch, options) %}
    {% set limit, found = tieout._batch_limits(options).max_unchanged, {} %}
    {% if batch.get('is_ahead') %}
        {% do found.update({'ahead': 'tieout_as_of, ' ~ batch.as_of ~ ', is more than a day ahead'}) %}
    {% endif %}
    {% if limit is not none and batch.same_files_as
        and tieout._seconds_from(batch.same_files_as, batch.as_of) > limit %}
        {% do found.update({'unchanged': 'the input files have been the same since '
            ~ batch.same_files_as ~ ', and max_unchanged is ' ~ options.max_unchanged
            ~ (' day(s)' if options.max_unchanged is number else '')}) %}
    {% endif %}
    {% set refusals = [] %}
    {% for reason, message in found.items() %}
        {% do refusals.append({'side': none, 'reason': reason, 'rows': none, 'against': none, 'message': message}) %}
    {% endfor %}
    {{ return(refusals) }}
{% endmacro %}


{# The rows now, those before and their batch, if the side shrank too much. #}
{% macro _shrinkage(batch, baseline, side, left_out, limits) %}
    {% set now = tieout._rows_but(batch.counts[side], left_out) %}
    {% set before = tieout._rows_but(baseline.counts[side], left_out) if baseline else 0 %}
    {{ return((now, before, baseline.batch) if before - now > tieout._rows_allowed(limits.max_shrink, before)
        else none) }}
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
    {% if takes_rows and value is integer and value >= 0 %}
        {{ return({'rows': value, 'shown': value}) }}
    {% endif %}
    {% set is_percent = value is string and value.endswith('%') %}
    {% set whole, _,
        places = (tieout._decimal_literal(value[:-1] | trim if is_percent else value) or '').partition('.') %}
    {% set parts, of = (whole ~ places) | int, 10 ** (places | length + (2 if is_percent else 0)) %}
    {% do tieout._expect(whole and parts <= of, place, value,
        "a share such as '" ~ default ~ "' or 0.5" ~ (', or a whole number of rows' if takes_rows else '')) %}
    {{ return({'parts': parts, 'of': of, 'shown': '%g' | format(100 * parts / of) ~ '%'}) }}
{% endmacro %}


{% macro _rows_allowed(limit, among) %}
    {{ return(limit.rows if 'rows' in limit else among * limit.parts // limit.of) }}
{% endmacro %}


{% macro _refusal_note(batch) %}
    {{ return('the batch ' ~ batch.as_of ~ ' is refused: ' ~ batch.refusals | map(attribute='message') | join('; ')
        ~ ('. Correct it' if batch.get('is_ahead') else '. Export it again')
        ~ " or, if it is right, give compare override={'" ~ batch.as_of ~ "': 'THE REASON'}.") }}
{% endmacro %}


{% macro _say_refusal(batch, refusals) %}
    {% do tieout._say(batch.name ~ ': ' ~ tieout._refusal_note(dict(batch, refusals=refusals))) %}
{% endmacro %}
