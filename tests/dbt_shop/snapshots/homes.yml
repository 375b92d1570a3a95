snapshots:
  - name: homes
    relation: source('app', 'people')
    config: {unique_key: id, strategy: check, check_cols: [country], hard_deletes: invalidate}
