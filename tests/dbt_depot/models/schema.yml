sources:
  - name: app
    schema: raw
    tables:
      - name: orders
        columns:
          - {name: id, data_tests: [unique]}
      - {name: fees, quoting: {identifier: true}}
  - name: far
    database: "{{ target.database }}_far"
    schema: raw
    tables:
      - name: taxes
        columns:
          - {name: tax, data_tests: [not_null]}
models:
  - name: stg_orders
    columns:
      - name: country
        description: Where it went.
        data_tests:
          - relationships: {arguments: {to: "ref('countries')", field: code}}
  - name: merged
    columns:
      - name: cents
        data_tests:
          - not_null
          - at_least: {arguments: {least: 1000}, config: {severity: warn}}
unit_tests:
  - name: cents_are_kept
    model: stg_orders
    given:
      - input: source('app', 'orders')
        rows: [{id: 1, cents: 5}]
    expect:
      rows: [{id: 1, cents: 5}]
