each type of check finds its failures:
  - tables:
      batch: >
        SELECT *, DATE '2020-01-01' AS sold FROM (VALUES (1, 'new', -1.0), (2, NULL, 10.5),
        (2, 'it''s', 11.0), (3, 'a b', 5.0)) t(id, status, amount)
    models:
      parents: "/* interlace: {materialise: ephemeral} */ SELECT 1 AS id UNION ALL SELECT 2"
      m: |
        /* interlace:
             checks:
               - {severity: warn, type: not_null, column: Status}
               - {severity: warn, type: unique, column: id}
               - {severity: warn, type: unique, columns: [id, amount]}
               - {severity: warn, type: accepted_values, column: status, values: [new, "it's"]}
               - {severity: warn, type: range, column: amount, min: 0, max: 10.5}
               - {severity: warn, type: range, column: sold, min: 2020-01-02}
               - {severity: warn, type: pattern, column: status, regex: '^\w+$'}
               - {severity: warn, type: freshness, column: sold, max_age: 1d}
               - {severity: warn, type: row_count, min: 4, max: 4}
               - {severity: warn, type: expression, expression: amount < id}
               - {severity: warn, type: relationships, column: id, to: parents, field: id}
               - {severity: warn, type: sql, query: "SELECT * FROM {table} WHERE id > 1"}
        */
        SELECT * FROM {schema}.batch
    do: apply
    gives:
      checks: [{failures: 1}, {failures: 1}, {failures: 0}, {failures: 1}, {failures: 2},
               {failures: 4}, {failures: 2}, {failures: 1}, {failures: 0}, {failures: 3},
               {failures: 1}, {failures: 3}]

NaN is outside every range:
  - tables: {batch: "FROM (VALUES (1.5::DOUBLE), ('NaN'), (NULL)) t(n)"}
    models: {m: "/* interlace: {checks: [{type: range, column: n, min: 0}]} */ SELECT * FROM {schema}.batch"}
    do: apply
    fails: below 0
    gives: {checks: [{failures: 1}]}

a contract holds a column to its type:
  - models:
      m: "/* interlace: {columns: {n: bigint, word: \"{text}\"}} */ SELECT CAST(1 AS bigint) AS n, 'a' AS word"
    do: apply
  - models: {m: "/* interlace: {columns: {n: bigint}} */ SELECT 'a' AS n"}
    do: apply
    with: {force: true}
    fails: not bigint

a write in place is checked before readers see it:
  - tables: {batch: "SELECT 1 AS id, 1 AS n"}
    models:
      m: |
        /* interlace: {strategy: merge, key: id, checks: [{type: range, column: n, max: 5}]} */
        SELECT * FROM {schema}.batch
    do: apply
  - tables: {batch: "SELECT 1 AS id, 9 AS n, 1 AS other"}
    do: run
    fails: above 5
    read: SELECT * FROM m
    rows: VALUES (1, 1)
  - tables: {batch: "SELECT 1 AS id, 2 AS n"}
    do: run
    read: SELECT * FROM m
    rows: VALUES (1, 2)

an error names the line of the model:
  - models:
      m: |
        SELECT 'é' AS a,
          nowhere
        FROM (SELECT 1 AS n) AS t
    do: apply
    fails: nowhere
    error: {file: models/m.sql, line: 2, column: 3}
