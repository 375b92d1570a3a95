{% test one_of(model, column_name, options) %}
select '{{ column_name }} is unknown' as reason from {{ model }}
where {{ column_name }} not in ('{{ options | join("', '") }}')
{% endtest %}
