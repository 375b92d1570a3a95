sources:
  - name: app
    schema: raw
    tables:
      - name: orders
        description: One row for each checkout.
        config:
          loaded_at_field: placed_at
          freshness: {warn_after: {count: 100000, period: day}}
        columns:
          - name: id
            data_tests: [unique]
      - name: people
        identifier: customers
