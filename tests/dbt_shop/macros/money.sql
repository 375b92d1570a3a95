{% macro dollars(cents, digits=2) -%}
    round({{ cents }} / 100.0, {{ digits }})
{%- endmacro %}

{% macro totals(kinds) %}
    {% for kind in kinds %}
    , sum(case when kind = '{{ kind }}' then cents end) as {{ kind }}_cents
    {% endfor %}
{% endmacro %}

{% macro forgotten() %}1{% endmacro %}

{% macro is_large(id) %}({{ id }} + 1) in (select id from {{ ref('orders') }} where is_large){% endmacro %}
