{% snapshot seen %}
{{ config(unique_key='id', strategy='check', check_cols='all') }}
select id, cents from {{ ref('stg_orders') }}
{% endsnapshot %}
