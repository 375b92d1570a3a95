selectors:
  - name: staged_orders
    definition: "tag:staging,+orders"
