select 1 from {{ ref('orders') }}
having sum(cents) <> (select sum(cents) from {{ ref('stg_orders') }})
