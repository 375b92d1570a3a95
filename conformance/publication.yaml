a sandbox is promoted, rolled back and collected:
  - models:
      numbers: SELECT 1 AS n
      doubled: "/* interlace: {materialise: view} */ SELECT 2 * n AS n FROM numbers"
    do: apply
  - models: {numbers: SELECT 2.5 AS n}
    do: apply
    with: {environment: dev}
  - {read: SELECT n FROM doubled, rows: VALUES (2.0)}
  - {read: SELECT n FROM doubled, in: dev, rows: VALUES (5.0)}
  - do: apply
    with: {force: true}
    gives: {built: []}
    read: SELECT n FROM doubled
    rows: VALUES (5.0)
  - do: env_rollback
  - {do: env_drop, with: {name: dev}}
  - do: gc
    with: {grace: 0s}
    gives: {dropped: [{}, {}]}
    read: SELECT n FROM doubled
    rows: VALUES (2.0)

nothing is published when one model fails its check:
  - models:
      lower_one: SELECT 1 AS n
      upper_one: "/* interlace: {checks: [{type: range, column: n, max: 1}]} */ SELECT n FROM lower_one"
    do: apply
  - models: {lower_one: SELECT 2 AS n}
    do: apply
    with: {force: true}
    fails: above 1
    read: SELECT a.n, b.n AS m FROM lower_one AS a, upper_one AS b
    rows: VALUES (1, 1)

a sandbox writes to its own copy of the history:
  - tables: {batch: "SELECT 1 AS id"}
    models: {m: "/* interlace: {strategy: merge, key: id} */ SELECT * FROM {schema}.batch"}
    do: apply
  - {do: apply, with: {environment: dev}}
  - tables: {batch: "SELECT 2 AS id"}
    do: run
    with: {environment: dev}
  - {read: SELECT id FROM m, rows: VALUES (1)}
  - {read: SELECT id FROM m, in: dev, rows: "VALUES (1), (2)"}
  - do: diff
    with: {environment: dev, against: prod}
    fails: differ

an object of yours is never replaced:
  - tables: {main__m: "SELECT 7 AS n"}
    models: {m: SELECT 1 AS n}
    do: apply
    fails: did not create
    read: SELECT n FROM {schema}.main__m
    rows: VALUES (7)

validate binds the models, and builds nothing:
  - models: {lower_one: SELECT 1 AS n, upper_one: SELECT n + 1 AS n FROM lower_one}
    do: validate
  - models: {upper_one: SELECT nowhere FROM lower_one}
    do: validate
    fails: nowhere

a query keeps its order:
  - tables: {batch: "SELECT (i * 7919) % 1000 AS n FROM range(1000) t(i)"}
    do: query
    with: {sql: "SELECT n FROM {schema}.batch ORDER BY n DESC", limit: 3}
    gives: {rows: [[999], [998], [997]]}
