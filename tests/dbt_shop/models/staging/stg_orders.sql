{# Amounts arrive in cents. #}
select id, customer_id, kind, cents, {{ dollars('cents') }} as dollars, placed_at
from {{ source('app', 'orders') }}
