{# An aggregate of a value over the rows in a `window` that are of one side. #}
{% macro _of_side(side, aggregate, value, window) -%}
    {{ aggregate }}(case when _side = '{{ side }}' then {{ value }} end) {{ window }}
{%- endmacro %}


{% macro _of_other_side(aggregate, value, window) -%}
        case
            when _side = 'left' then {{ tieout._of_side('right', aggregate, value, window) }}
            else {{ tieout._of_side('left', aggregate, value, window) }}
        end
{%- endmacro %}


{% macro _any_is_there(values) %}{{ tieout._each('@ is not null', values) | join(' or ') or 'false' }}{% endmacro %}


{# Several values of any type as one to join on. #}
{% macro _as_one_key(values) %}{{ tieout._one_text(tieout._map(tieout._to_text, values)) }}{% endmacro %}


{# A select list of these `names`, each with what `values` has for it, or else NULL. #}
{% macro _filled(names, values) %}
    {{ return(tieout._list(tieout._named(tieout._map(values.get, names, 'null'), names))) }}
{% endmacro %}
