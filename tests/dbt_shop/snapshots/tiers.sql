{% snapshot tiers %}
{{ config(unique_key='id', strategy='timestamp', updated_at='seen_at') }}
select id, tier, seen_at from {{ ref('stg_customers') }}
{% endsnapshot %}
