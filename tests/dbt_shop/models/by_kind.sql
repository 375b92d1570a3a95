{{ config(alias='spend') }}
select customer_id {{ totals(['card', 'cash']) }}
from {{ ref('stg_orders') }} group by 1
