{# Why a month is not signed, each as a sentence with its cure. Nothing overrides the `faults`. The `doubts` are what
   looks like a mistake, and a stated reason overrides them. `suggestions` is a query, and `month` has what only a
   command can see: the `account`, the day `last_signed` if it is known, and the month `before`, with its `name`, its
   `account` and whether it `is_signed`. #}
{% macro _signing_refusals(check, statement, suggestions, findings, month) %}
    {% set matched, faults, doubts = tieout._relation_of(check), [], [] %}
    {% set record = tieout._match_record(matched, check) %}
    {% set as_of, closed = tieout._parsed(record.as_of), record.carried and tieout._parsed(record.carried.as_of) %}
    {% set is_own = "_outcome in ('matched', 'open')" ~ (' and not _is_carried' if closed else '') %}

    {% set cure = '. Mend its unexplained difference, or the rows that could not be read'
        if tieout._value_of('select count(*) from ' ~ statement) else '' %}
    {% for each in (findings | selectattr('code', '==', 'untied') | list
        or tieout._statement_findings(statement, check)) %}
        {% do faults.append(each.message[0] | upper ~ each.message[1:] ~ cure ~ '.') %}
    {% endfor %}
    {% for each in findings if each.code not in ('rows', 'closed_month', 'untied') %}
        {% do faults.append('The month is not proved (' ~ each.verdict ~ '): ' ~ (each.message or each.code)
            ~ '. Mend that first.') %}
    {% endfor %}

    {# A row that cancels on its own side says nothing of whether the two files belong together. #}
    {% set tally %}
        select _side, count(_match), count(*)
        from (
            select *, min(_side) over (partition by _match) <> max(_side) over (partition by _match) as _meets
            from {{ matched }}
        ) as judged
        where {{ is_own }} and (_outcome = 'open' or _meets)
        group by _side
    {% endset %}
    {% set met, rows = {'left': 0, 'right': 0}, {'left': 0, 'right': 0} %}
    {% for side, matches, count in run_query(tally).rows %}
        {% do met.update({side: matches | int}) %}
        {% do rows.update({side: count | int}) %}
    {% endfor %}
    {% if met.values() | sum * 2 < rows.values() | sum
        or rows.left > met.left * 4 + 3 or rows.right > met.right * 4 + 3 %}
        {% do doubts.append('Little has matched: ' ~ met.left ~ ' of ' ~ rows.left ~ " of the books' rows, and "
            ~ met.right ~ ' of ' ~ rows.right ~ " of the bank's. "
            ~ 'Check that both files are of this account and month.') %}
    {% endif %}

    {% set dates %}
        select distinct _side, {{ tieout._cast('_date', 'text') }}
        from {{ matched }}
        where {{ is_own }} and _date is not null
    {% endset %}
    {% set days, day = {'left': [], 'right': []}, modules.datetime.timedelta(days=1) %}
    {% for side, date in run_query(dates).rows if not closed or date > record.carried.as_of %}
        {% do days[side].append(tieout._parsed(date)) %}
    {% endfor %}
    {% set start = ([tieout._parsed(tieout._first_day(record))] + ([] if closed else days.left + days.right)) | min %}
    {% set middle = start + ((as_of - start).days + 1) // 2 * day %}
    {% if not days.right | select('>=', middle) | list %}
        {% do doubts.append('The bank has no row in the second half of the period, from ' ~ middle.date() ~ ' to '
            ~ record.as_of ~ ". Check that its file is this month's, and whole.") %}
    {% elif tieout._stops_early(days.right | sort, as_of) and tieout._value_of('select count(*) from ' ~ statement
        ~ " where line = 'bank_balance' and basis = 'the running balance'") %}
        {% do doubts.append(tieout._naming('right', "The bank's rows stop on {}, and nothing states its balance on {}. "
            ~ "Check that its file is whole, and give {closing} from the bank's statement.",
            (days.right | max).date(), record.as_of)) %}
    {% endif %}

    {% set breaks = [] %}
    {% for each in findings if each.code == 'closed_month' %}
        {% do breaks.append(each.message ~ ". Undo what changed there, which an export of both months shows") %}
    {% endfor %}
    {% if closed %}
        {# If the bank goes on and the statement ties, so do the books. #}
        {% set ended = record.carried.balances.get('right') %}
        {% set opening %}
            select {{ tieout._money_text('opened', record.total_type) }}
            from (
                select amount - (
                    select coalesce(sum(_amount), 0) from {{ matched }} where _side = 'right' and {{ is_own }}
                ) as opened
                from {{ statement }}
                where line = 'bank_balance'
            ) as openings
            where opened <> {{ tieout._typed_literal(ended, record.total_type) }}
        {% endset %}
        {% for (opened,) in run_query(opening).rows %}
            {% do breaks.append('the bank opens at ' ~ opened ~ ', and it closed at ' ~ ended
                ~ '. Export it from the day after ' ~ record.carried.as_of) %}
        {% endfor %}
        {% for first, next in zip([closed] + days.right | sort, days.right | sort)
            if (next.year - first.year) * 12 + next.month - first.month > 1
            or first == closed and (next - first).days > 31 %}
            {% do breaks.append('the bank has no row between ' ~ first.date() ~ ' and ' ~ next.date()
                ~ '. Close the month that is missing first') %}
        {% endfor %}
        {% do breaks.append(month.before.name ~ ' is not signed. Sign it first') if not month.before.is_signed %}
        {% set accounts = [month.before.account, month.account] | select | list %}
        {% do breaks.append("that is of the account '" ~ accounts | join("', and this of '")
            ~ "'. Name this account's last month") if accounts | map('trim') | unique | list | length > 1 %}
    {% endif %}
    {% if month.last_signed and (not closed or record.carried.as_of < month.last_signed) %}
        {% do breaks.append('the month that closed on ' ~ month.last_signed
            ~ ' is not `carried`. Give match its seed') %}
    {% endif %}
    {% do doubts.extend(tieout._each('The month does not go on from the last: @.', breaks)) %}

    {% set unanswered = tieout._value_of('select count(distinct suggestion_id) from (' ~ suggestions
        ~ '\n) as suggested where ' ~ tieout._identifier('rank') ~ ' = 1') | int %}
    {% do doubts.append('Bank lines whose best suggestion has no answer: ' ~ unanswered
        ~ '. Answer each with yes or no, through `tieout review` and `tieout decide`.') if unanswered %}
    {{ return({'faults': faults, 'doubts': doubts, 'unanswered': unanswered}) }}
{% endmacro %}


{# Whether a busy account falls silent before the period's end: for longer than holidays last, and over twice as long as
   ever before. Of a quiet one, silence says nothing. #}
{% macro _stops_early(days, as_of) %}
    {% set pauses = [] %}
    {% for day, next in zip(days, days[1:] + [as_of]) %}
        {% do pauses.append((next - day).days) %}
    {% endfor %}
    {{ return(days | length >= 10 and pauses[-1] > 5 and pauses[-1] > 2 * pauses[:-1] | max) }}
{% endmacro %}
