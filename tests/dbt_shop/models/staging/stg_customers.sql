select id, tier, country, seen_at, country = '{{ var("home") }}' as is_local
from {{ source('app', 'people') }}
