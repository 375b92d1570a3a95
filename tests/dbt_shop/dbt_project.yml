name: shop
profile: shop
vars:
  home: UK
  large_order: 1000
on-run-end: ["select 1"]
models:
  shop:
    +materialized: table
    staging:
      +materialized: view
      +schema: staging
      +tags: [staging]
seeds:
  shop:
    countries:
      +column_types: {code: varchar(2)}
    carets:
      +delimiter: ^
