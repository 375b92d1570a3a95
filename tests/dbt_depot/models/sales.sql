{{ config(materialized='table') }}
select name, {{ dollars('sum(cents + fee + tax)') }} as dollars, array_agg(id) as ids
from {{ ref('stg_orders') }} join {{ ref('countries') }} on code = country
    cross join {{ source('app', 'fees') }} cross join {{ source('far', 'taxes') }}
group by name
