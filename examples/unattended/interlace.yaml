name: shop
keep_going: true
notify: ${ALERT_URL}
defaults:
  models: {timeout: 5m, retries: 1}

connections:
  shop: {type: postgres, dsn: "${SHOP_DSN}"}
streams:
  order_changes:
    schema: {id: int, store: string, ordered_at: timestamp, cents: int, _change: string}
cdc:
  orders:
    connection: shop
    slot: shop_orders
    publication: shop_orders
    tables: [public.orders]
    stream: order_changes
