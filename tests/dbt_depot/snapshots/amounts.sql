{% snapshot amounts %}
{{ config(unique_key='id', strategy='timestamp', updated_at='placed_at') }}
select id, cents, placed_at from {{ ref('stg_orders') }}
{% endsnapshot %}
