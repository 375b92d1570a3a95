select id, country, cents, placed_at from {{ source('app', 'orders') }}
