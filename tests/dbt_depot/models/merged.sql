{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}
select id, cents from {{ ref('stg_orders') }}
