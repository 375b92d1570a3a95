{% macro dollars(cents) %}cast({{ cents }} as double) / 100{% endmacro %}
