{# Gives the spec match's `text`, its `reference` and `other_text` beside one, and the columns to `show`. #}
{% macro _resolve_texts(spec, options) %}
    {% set text = tieout._text_role(spec, 'text', options.text) if options.text else none %}
    {% do tieout._expect(text or options.rules != 'bank', 'text', options.text, 'the columns that say who paid or '
        ~ "was paid, as in {'left': ['counterparty', 'memo'], 'right': 'description'}") %}
    {% do tieout._expect(text or not options.other_text, 'other_text', options.other_text,
        'left out, or match given a text') %}
    {% set own = tieout._text_role(spec, 'reference', text and options.reference or none) %}
    {% set other = tieout._text_role(spec, 'other_text', options.other_text or none) %}
    {% do spec.update(text=text, texts=[text] if text else [], own_reference=own, other_text=other, show=[],
        other_texts=tieout._numbered_names('_other_text_', range(other.values() | map('length') | max))) %}

    {% set shown = [text, own] if options.show is none else [tieout._text_role(spec, 'show', options.show)] %}
    {% set taken = ('side id status currency amount open_amount debit credit date age_days age_bucket likely_duplicate '
        ~ 'partner_id rule proposal not_searched_by reason decision_status fingerprint match_id left_rows right_rows '
        ~ 'difference suggestion_id rank why as_of _file _row _text _more_text _reference').split()
        + tieout._names_of([spec.id] + spec.by) | map('lower') | list %}
    {# Whatever else is shown, a closing must keep the other texts for the rows that it carries. #}
    {% for role in shown + [other] if role %}
        {% for side, columns in role.items() %}
            {% for column in columns %}
                {% set name = column.name ~ ('_' if column.name | lower in taken else '') %}
                {% do spec.show.append({'name': name}) if not tieout._find_column(spec.show, name) %}
                {% do tieout._find_column(spec.show, name).update({side: column}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Each side's columns. A bare name is of each side that has it, and `in` stands for the other side, as in find. #}
{% macro _text_role(spec, place, given) %}
    {% set role = {'left': [], 'right': []} %}
    {% for item in tieout._roles_in(given) %}
        {% if item is string %}
            {% do tieout._required_column(place, item, 'either input', spec.left.columns + spec.right.columns) %}
            {% for side in role %}
                {% do role[side].extend([tieout._find_column(spec[side].columns, item)] | select) %}
            {% endfor %}
        {% else %}
            {% do tieout._expect(item is mapping and item, place, given,
                "columns, or those of each side, as in {'left': ['counterparty', 'memo'], 'right': 'description'}") %}
            {% set names = tieout._options('match_text', item, place) %}
            {% for side, input in [('left', spec.left), ('right', spec.right)] %}
                {% for name in names[side if side in item else 'in'] %}
                    {% do role[side].append(tieout._required_column(place, name, input.name, input.columns)) %}
                {% endfor %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(role) }}
{% endmacro %}


{# One side's texts, by the names that they have in `items`. #}
{% macro _text_values(spec, side) %}
    {% set values, own = {}, spec.own_reference[side] %}
    {% for text in spec.texts %}
        {% do values.update({'_text_' ~ loop.index: tieout._one_line(text[side][:1]),
            '_more_text_' ~ loop.index: tieout._one_line(text[side][1:])}) %}
    {% endfor %}
    {% for name in spec.other_texts %}
        {% do values.update({name: tieout._one_line(spec.other_text[side][loop.index0:loop.index])}) %}
    {% endfor %}
    {# The left's first reference is the one. The right's are all searched, like its text. #}
    {% set references = tieout._map(tieout._one_line, own | batch(1) if side == 'left' else [own]) %}
    {% do values.update(_raw_reference=tieout._first_of(references + [tieout._null_text()])) if spec.texts %}
    {% for column in spec.show %}
        {% do values.update({'_show_' ~ loop.index:
            tieout._column_text(column[side]) if side in column else tieout._null_text()}) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{# The other texts of carried rows, from the closing's `columns`, which have them by name. #}
{% macro _carried_other_texts(spec, columns) %}
    {% set values = {} %}
    {% for name in spec.other_texts %}
        {% set place, branches = loop.index0, [] %}
        {% for side, own in spec.other_text.items() if own[place:] %}
            {% for shown in spec.show if shown.get(side) == own[place] and tieout._find_column(columns, shown.name) %}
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
