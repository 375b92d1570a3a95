{{ config(post_hook="analyze {{ this }}", grants={'select': ['public']} if target.type == 'postgres' else {}) }}
with orders as (select * from {{ ref('stg_orders') }})
select id, customer_id, cents, {{ dollars('cents * 2') }} as twice,
    id in (select id from {{ ref('large') }}) as is_large
from orders
