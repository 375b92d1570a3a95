{{ config(materialized='incremental') }}
select count(*) {% if is_incremental() %} + 0 {% endif %} as n from {{ ref('stg_orders') }}
