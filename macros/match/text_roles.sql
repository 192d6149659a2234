{# match's `text`, its `reference` and `other_text` beside one, and the columns to `show`. #}
{% macro _resolve_texts(spec, options) %}
    {% set text = options.get('text') and tieout._text_role(spec, 'text', options.text, true) %}
    {% do tieout._expect(text or options.get('rules') != 'bank', 'text', options.get('text'),
        "the columns that say who paid or was paid, "
        ~ "as in {'left': ['counterparty', 'memo'], 'right': 'description'}") %}
    {% set own = tieout._text_role(spec, 'reference', options.get('reference') or [] if text else [], true) %}
    {% set other = tieout._text_role(spec, 'other_text', options.get('other_text') or [], true) %}
    {% do tieout._expect(text or not options.get('other_text'), 'other_text', options.get('other_text'),
        'left out, or match given a text') %}
    {% do spec.update({'text': text or none, 'texts': [text] if text else [], 'own_reference': own, 'show': [],
        'other_text': other, 'other_texts': tieout._numbered_names('_other_text_',
            range(other.values() | map('length') | max))}) %}
    {% set given = options.get('show') %}
    {% set shown = [text, own] | select | list if given is none else [tieout._text_role(spec, 'show', given, true)] %}
    {# Whatever else is shown, a closing must keep these for the rows that it carries. #}
    {% do shown.append(other) %}
    {% for role in shown %}
        {% for side, columns in role.items() %}
            {% for column in columns %}
                {% set name = column.name ~ ('_' if column.name | lower in tieout._match_result_names(spec) else '') %}
                {% do spec.show.append({'name': name}) if not tieout._find_column(spec.show, name) %}
                {% do tieout._find_column(spec.show, name).update({side: column}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Each side's columns. A bare name is of each side that has it, and `in` stands for the other side, as in find. #}
{% macro _text_role(spec, place, given, may_be_one_sided=false) %}
    {% set role = {'left': [], 'right': []} %}
    {% for item in tieout._roles_in(given) %}
        {% do tieout._expect(item is string or (item is mapping and item and not item | reject('in',
            ['left', 'right', 'in']) | list), place, given,
            "columns, or those of each side, as in {'left': ['counterparty', 'memo'], 'right': 'description'}") %}
        {% do tieout._required_column(place, item, 'either input', spec.left.columns + spec.right.columns)
            if item is string %}
        {% for side in role %}
            {% for name in (tieout._names(place, item.get(side, item.get('in'))) if item is mapping else []) %}
                {% do role[side].append(tieout._required_column(place, name, spec[side].name, spec[side].columns)) %}
            {% endfor %}
            {% do role[side].extend([tieout._find_column(spec[side].columns, item)] | select) if item is string %}
        {% endfor %}
    {% endfor %}
    {% do tieout._expect(may_be_one_sided or (role.left and role.right), place, given, 'a column of each side') %}
    {{ return(role) }}
{% endmacro %}


{% macro _match_result_names(spec) %}
    {{ return(('side id status currency amount open_amount debit credit date age_days age_bucket likely_duplicate '
        ~ 'partner_id rule proposal not_searched_by reason decision_status fingerprint match_id left_rows right_rows '
        ~ 'difference suggestion_id rank why as_of _file _row _text _more_text _reference').split()
        + ([spec.id] + spec.by) | map(attribute='name') | map('lower') | list) }}
{% endmacro %}


{# One side's texts, by the names that they have in `items`. #}
{% macro _text_values(spec, side) %}
    {% set values = {} %}
    {% for text in spec.texts %}
        {% do values.update({'_text_' ~ loop.index: tieout._one_line(text[side][:1]),
            '_more_text_' ~ loop.index: tieout._one_line(text[side][1:])}) %}
    {% endfor %}
    {% for name in spec.other_texts %}
        {% do values.update({name: tieout._one_line(spec.other_text[side][loop.index0:loop.index])}) %}
    {% endfor %}
    {# The left's first reference is the one. The right's are all searched, like its text. #}
    {% set references = [] %}
    {% for columns in (spec.own_reference.left | batch(1) if side == 'left' else [spec.own_reference.right]) %}
        {% do references.append(tieout._one_line(columns)) %}
    {% endfor %}
    {% do values.update({'_raw_reference': tieout._first_of(references + [tieout._null_text()])})
        if spec.texts %}
    {% for column in spec.show %}
        {% do values.update({'_show_' ~ loop.index: tieout._as_text(tieout._identifier(column[side].name),
            column[side].type) if side in column else tieout._null_text()}) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{# The other texts of carried rows, from the closing's `columns`, which have them by name. #}
{% macro _carried_other_texts(spec, columns) %}
    {% set values = {} %}
    {% for name in spec.other_texts %}
        {% set place, branches = loop.index0, [] %}
        {% for side, own in spec.other_text.items() %}
            {% for shown in spec.show if own[place] and shown.get(side) == own[place]
                and tieout._find_column(columns, shown.name) %}
                {% do branches.append(("side = '" ~ side ~ "'", tieout._carried_text(shown.name, columns))) %}
            {% endfor %}
        {% endfor %}
        {% do values.update({name: tieout._case(branches, depth=none)}) if branches %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{% macro _one_line(columns) %}
    {% set joined = "concat_ws(' ', " ~ tieout._exact_texts(columns) | join(', ') ~ ')' %}
    {{ return('nullif(trim(' ~ tieout._replace_all(joined, '[ \\t\\r\\n]+', ' ') ~ "), '')" if columns
        else tieout._null_text()) }}
{% endmacro %}
