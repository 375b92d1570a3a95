{% test is_order(model, column_name) %}
select * from {{ model }} where {{ column_name }} not in (select id from {{ ref('stg_orders') }})
{% endtest %}
