{% test is_known(model, column_name, among) %}
select * from {{ model }} as child
where child.{{ column_name }} not in (select code from {{ among }})
{% endtest %}
