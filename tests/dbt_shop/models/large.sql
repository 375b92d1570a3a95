{{ config(materialized='ephemeral') }}
select id from {{ ref('stg_orders') }} where cents >= {{ var('large_order') }}
