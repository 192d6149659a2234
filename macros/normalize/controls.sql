{# A file that fails its own control stops the reconciliation. #}
{% macro _check_controls(landing, columns) %}
    {% set marks = tieout._control_marks(landing, columns) %}
    {% set failures = not landing.table and tieout._controls(landing, marks) | rejectattr('holds') | list %}
    {% if landing.table and marks not in landing.checked_marks %}
        {% do tieout._fail('the control totals of ' ~ landing.source ~ ' were checked with another decimal_mark. '
            ~ 'Run `tieout load ' ~ landing.source ~ '`.') %}
    {% elif failures %}
        {% do tieout._ask_plugin('failed_controls',
            {'model': this.render(), 'files': failures | map(attribute='file') | list}) %}
        {% do tieout._fail(failures | join('\n', 'message')
            ~ '\nThe file is cut short or was changed. Export it again.') %}
    {% endif %}
{% endmacro %}


{# The decimal marks that a model gives the columns which have a control total. #}
{% macro _control_marks(landing, columns) %}
    {% set marks, totalled = {}, landing.controls | map(attribute='column') | list %}
    {% for column in columns if column.decimal_mark and landing.resolved[column.source] in totalled %}
        {% do marks.update({landing.resolved[column.source]: column.decimal_mark}) %}
    {% endfor %}
    {{ return(marks) }}
{% endmacro %}


{# Each stated figure beside the one found. The reader finds counts and hashes; totals are added here,
   because a file's numbers are read by the same SQL as the model's. #}
{% macro _controls(landing, decimal_marks) %}
    {% set controls = landing.controls | rejectattr('column') | list %}
    {% for name, stated in landing.controls | selectattr('column') | groupby('column') %}
        {% do controls.extend(tieout._control_totals(landing, tieout._find_column(landing.columns, name),
            decimal_marks.get(name), stated)) %}
    {% endfor %}
    {% for control in controls %}
        {% do control.update({
            'holds': control.found == control.stated,
            'message': control.file ~ ': its ' ~ control.origin ~ ' gives ' ~ control.figure ~ ' as ' ~ control.stated
                ~ ', but the file has ' ~ control.found
                ~ (', a difference of ' ~ control.difference if control.difference else '') ~ '.',
        }) %}
    {% endfor %}
    {{ return(controls) }}
{% endmacro %}


{% macro _control_totals(landing, found, decimal_mark, controls) %}
    {% set amount = tieout._column_spec('amount', {'type': 'decimal(38,12)', 'decimal_mark': decimal_mark}) %}
    {% do amount.update(input=tieout._type('text')) %}
    {% set cell = {'column': found, 'alias': 'cell', 'decimal_mark': decimal_mark} %}
    {% set query %}
        with source_rows as (
            select _file, -1 as control, {{ tieout._as_text('cell', found.type) }} as _raw__amount
            from ({{ tieout._landed_rows(landing, [cell]) }})
            {%- for control in controls %}
            union all
            select {{ tieout._literal(control.file) }}, {{ loop.index0 }},
                {{ tieout._literal(control.stated | replace('.', ',') if control.is_number and decimal_mark == ','
                    else control.stated) }}
            {%- endfor %}
        ),
        {{ tieout._typed_rows([amount], []) }}
        select _file, control, cast(sum(amount) as varchar), count(*) filter (where {{ amount.reading.failed }})
        from typed
        group by all
    {% endset %}
    {% set sums, judged, unless = {}, [], 'unless decimal_mark says otherwise' %}
    {% for file, control, total, unread in run_query(query).rows %}
        {% set shown = modules.re.sub('(\\.\\d\\d\\d*?)0*$', '\\1', total or '0.00') %}
        {% do sums.update({(file, control | int): (shown, unread | int)}) %}
    {% endfor %}
    {% for control in controls if not flags.EMPTY %}
        {% set total, unread = sums.get((control.file, -1), ('0.00', 0)) %}
        {% set stated, is_unread = sums[(control.file, loop.index0)] %}
        {% do judged.append(dict(
            control,
            stated="'" ~ control.stated ~ "' (not a number, " ~ unless ~ ')' if is_unread else stated,
            found=total ~ ' and ' ~ unread ~ ' values that are not numbers, ' ~ unless if unread else total
        )) %}
    {% endfor %}
    {{ return(judged) }}
{% endmacro %}
