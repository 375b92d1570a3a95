/* interlace:
  description: Each airport's year so far.
  checks:
    - row_count: {min: 3, max: 3}
    - percentage: percent_late
    # The incremental table has missed no day, and counted none twice.
    - type: sql
      query: SELECT 1 FROM {table} HAVING sum(flights) <> (SELECT count(*) FROM raw.flights)
*/
SELECT
    daily.origin,
    airports.name AS airport,
    sum(daily.flights)::BIGINT AS flights,
    sum(daily.cancelled)::BIGINT AS cancelled,
    round(100 * sum(daily.left_late) / sum(daily.flights - daily.cancelled), 1) AS percent_late
FROM marts.daily
JOIN staging.airports ON airports.code = daily.origin
GROUP BY daily.origin, airports.name
