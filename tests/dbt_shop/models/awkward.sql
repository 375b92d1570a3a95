{# The dash below strips this line's break. #}
{%- set shows_kind = false -%}
select id, {{ is_large('id') }} as is_large, '{{ ref("stg_orders") }}' as origin,
    cents::decimal(12, {{ var('digits', 2) }}) as cents,
    md5('salt:{{ env_var("SHOP_SALT") }}' || id) as hashed
{%- if shows_kind %}
    , kind
{% endif %}
from {{ ref('stg_orders') }}
