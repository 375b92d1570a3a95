replace makes the table anew:
  - tables: {batch: "FROM (VALUES (1, 'a'), (2, 'b')) t(id, word)"}
    models: {m: "SELECT * FROM {schema}.batch"}
    do: apply
  - tables: {batch: "FROM (VALUES (2, 'c')) t(id, word)"}
    do: run
    read: SELECT * FROM m
    rows: VALUES (2, 'c')

replace refills a table of yours:
  - tables: {batch: "FROM (VALUES (1, 'a'), (1, 'a'), (2, NULL)) t(id, word)"}
    models:
      m: |
        /* interlace: {materialise: table, target: "{catalog}.{schema}.delivered"} */
        SELECT * FROM {schema}.batch
    do: apply
  - tables: {batch: "FROM (VALUES (2, 'longer'), (2, 'longer')) t(id, word)"}
    do: run
    gives: {rows: {m: {inserted: 2, deleted: 3}}}
    read: SELECT * FROM {schema}.delivered
    rows: VALUES (2, 'longer'), (2, 'longer')

append adds every row:
  - tables: {batch: "FROM (VALUES (1), (1)) t(id)"}
    models:
      m: |
        /* interlace: {materialise: table, strategy: append, target: "{catalog}.{schema}.delivered"} */
        SELECT * FROM {schema}.batch
    do: apply
  - tables: {batch: "FROM (VALUES (1), (2)) t(id)"}
    do: run
    read: SELECT * FROM {schema}.delivered
    rows: VALUES (1), (1), (1), (2)

merge inserts and updates, also where a key is NULL:
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 1), (3, NULL, 1)) t(a, b, v)"}
    models: {m: "/* interlace: {strategy: merge, key: [a, b]} */ SELECT * FROM {schema}.batch"}
    do: apply
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 2), (3, '', NULL)) t(a, b, v)"}
    do: run
    gives: {rows: {m: {inserted: 1, updated: 2, deleted: 0}}}
    read: SELECT * FROM m
    rows: VALUES (1, 'x', 1), (NULL, 'x', 2), (3, NULL, 1), (3, '', NULL)

merge deletes by delete_when:
  - tables: {batch: "FROM (VALUES (1, false), (2, false), (3, false)) t(id, gone)"}
    models:
      m: "/* interlace: {strategy: merge, key: id, delete_when: gone} */ SELECT * FROM {schema}.batch"
    do: apply
  - tables: {batch: "FROM (VALUES (1, true), (2, NULL), (4, true)) t(id, gone)"}
    do: run
    read: SELECT * FROM m
    rows: VALUES (2, NULL), (3, false)

merge refuses a key that repeats:
  - tables: {batch: "FROM (VALUES (1, 'a'), (1, 'b')) t(id, word)"}
    models: {m: "/* interlace: {strategy: merge, key: id} */ SELECT * FROM {schema}.batch"}
    do: apply
    fails: 1 duplicate key

hash_merge writes only the rows that changed:
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 1), (3, NULL, 1)) t(a, b, v)"}
    models: {m: "/* interlace: {strategy: hash_merge, key: [a, b]} */ SELECT * FROM {schema}.batch"}
    do: apply
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 2), (4, '', NULL)) t(a, b, v)"}
    do: run
    gives: {rows: {m: {inserted: 1, updated: 1, deleted: 0}}}
    read: SELECT a, b, v, _hash FROM m
    rows: >
      VALUES (1, 'x', 1, md5('v:1:1;')), (NULL, 'x', 2, md5('v:1:2;')), (3, NULL, 1, md5('v:1:1;')),
      (4, '', NULL, md5('v;'))

full_merge also deletes the rows that are gone:
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 1), (3, NULL, 1)) t(a, b, v)"}
    models: {m: "/* interlace: {strategy: full_merge, key: [a, b]} */ SELECT * FROM {schema}.batch"}
    do: apply
  - tables: {batch: "FROM (VALUES (1, 'x', 1), (NULL, 'x', 2), (4, '', NULL)) t(a, b, v)"}
    do: run
    gives: {rows: {m: {inserted: 1, updated: 1, deleted: 1}}}
    read: SELECT * FROM m
    rows: VALUES (1, 'x', 1), (NULL, 'x', 2), (4, '', NULL)

scd keeps every version:
  - tables: {batch: "SELECT *, TIMESTAMP '2020-01-01' AS seen FROM (VALUES (1, 1), (2, 1), (NULL, 1)) t(id, v)"}
    models:
      m: "/* interlace: {strategy: scd, key: id, time_column: seen} */ SELECT * FROM {schema}.batch"
    do: apply
  - tables:
      batch: >
        FROM (VALUES (1, 1, TIMESTAMP '2020-01-01'), (NULL, 2, '2020-01-02'), (4, 1, '2020-01-03'))
        t(id, v, seen)
    do: run
    read: >
      SELECT id, v, _valid_from, CASE WHEN _valid_to IS NULL THEN 'current'
      WHEN _valid_to > DATE '2021-01-01' THEN 'vanished' ELSE 'replaced' END AS fate FROM m
    rows: >
      VALUES (1, 1, TIMESTAMP '2020-01-01', 'current'), (2, 1, '2020-01-01', 'vanished'),
      (NULL, 1, '2020-01-01', 'replaced'), (NULL, 2, '2020-01-02', 'current'),
      (4, 1, '2020-01-03', 'current')

incremental_by_time rewrites the windows that are due:
  - tables:
      batch: >
        FROM (VALUES (TIMESTAMP '2020-01-01 23:59:59.999999', 1), ('2020-01-02', 1), ('2020-01-02', 1))
        t(seen, v)
    models:
      m: |
        /* interlace: {strategy: incremental_by_time, time_column: seen, interval: 1d} */
        SELECT * FROM {schema}.batch
    do: apply
  - tables:
      batch: >
        FROM (VALUES (TIMESTAMP '2020-01-01 23:59:59.999999', 2), ('2020-01-02', 2), ('2020-01-03', 2))
        t(seen, v)
    do: run
    gives: {rows: {m: {inserted: 2, deleted: 2}}}
    read: SELECT * FROM m
    rows: VALUES (TIMESTAMP '2020-01-01 23:59:59.999999', 1), ('2020-01-02', 2), ('2020-01-03', 2)
  - do: restate
    with: {start: "2020-01-01", end: "2020-01-02"}
    read: SELECT v FROM m
    rows: VALUES (2), (2), (2)

a late row reopens its reader's window:
  - tables: {batch: "FROM (VALUES (1, DATE '2020-01-01'), (2, '2020-01-05')) t(id, sold)"}
    models:
      m: "/* interlace: {strategy: merge, key: id} */ SELECT * FROM {schema}.batch"
      daily: |
        /* interlace: {strategy: incremental_by_time, time_column: sold, interval: 1d} */
        SELECT sold, count(*) AS n FROM m GROUP BY sold
    do: apply
  - tables: {batch: "SELECT 3 AS id, DATE '2020-01-01' AS sold"}
    do: run
    read: SELECT * FROM daily
    rows: VALUES (DATE '2020-01-01', 2), ('2020-01-05', 1)

a table and its views follow new and wider columns:
  - tables: {batch: "SELECT 1 AS id, 1 AS n"}
    models:
      m: |
        /* interlace: {strategy: merge, key: id, description: Totals, columns: {n: {description: A sum}}} */
        SELECT * FROM {schema}.batch
      above: "/* interlace: {materialise: view} */ SELECT id, n FROM m"
    do: apply
  - tables: {batch: "SELECT 2 AS id, 2.5::DOUBLE AS n, 'x' AS added"}
    do: run
    read: SELECT m.id, above.n, m.added FROM m JOIN above ON above.id = m.id
    rows: VALUES (1, 1.0, NULL), (2, 2.5, 'x')
