models:
  - name: orders
    description: Each order.
    columns:
      - name: id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_customers')", field: id}
      - name: cents
        description: '{{ doc("cents") }}'
        data_tests:
          - at_least: {arguments: {least: 0}}
          - at_least:
              name: mostly_large
              arguments: {least: 1000}
              config: {severity: warn, where: "id > 0"}
  - name: stg_customers
    columns:
      - name: tier
        data_tests:
          - accepted_values: {arguments: {values: [gold, silver]}}
          - one_of: {arguments: {options: [gold, silver]}}
      - name: country
        data_tests:
          - is_known: {arguments: {among: "ref('countries')"}}
          - one_of: {arguments: {options: [UK, "NO"]}}
          - accepted_values:
              arguments: {values: [UK]}
              config: {error_if: ">1", warn_if: ">1"}
  - name: awkward
    columns:
      - name: id
        data_tests: [is_order]
  - name: large
    columns:
      - {name: gone, description: The model no longer has it.}
  - name: merged
    config:
      contract: {enforced: true}
      on_schema_change: fail
    columns:
      - name: id
        data_type: integer
        constraints: [{type: not_null}]
      - name: cents
        data_type: integer
unit_tests:
  - name: kinds_are_summed
    model: by_kind
    given:
      - input: ref('stg_orders')
        rows:
          - {customer_id: 1, kind: card, cents: 5}
          - {customer_id: 1, kind: card, cents: 6}
    expect:
      rows:
        - {card_cents: 11}
exposures:
  - name: sales
    type: dashboard
    owner: {name: Sales}
    depends_on: ["ref('orders')"]
