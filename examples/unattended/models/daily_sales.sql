/* interlace:
  strategy: incremental_by_time
  time_column: day
  interval: 1d
  batch: 30
*/
SELECT CAST(ordered_at AS DATE) AS day, store, count(*) AS orders, sum(cents) AS cents
FROM orders
GROUP BY ALL
