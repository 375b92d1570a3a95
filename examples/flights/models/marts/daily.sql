/* interlace:
  description: Each airport's day. A run computes only the days that are new.
  strategy: incremental_by_time
  time_column: flight_date
  interval: 1d
  checks:
    - unique: [flight_date, origin]
*/
SELECT
    flight_date,
    origin,
    count(*) AS flights,
    count(*) FILTER (cancelled) AS cancelled,
    count(*) FILTER (left_late) AS left_late
FROM staging.flights
GROUP BY flight_date, origin
