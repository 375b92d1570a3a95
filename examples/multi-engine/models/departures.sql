/* interlace:
  engine: postgres
  description: The flights that left, where an application can read them.
  checks:
    - not_null: [carrier, aircraft]
*/
SELECT carrier,
       tailnum AS aircraft,
       make_date(year::int, month::int, day::int) AS day,
       time_hour + make_interval(mins => (minute + dep_delay)::int) AS left_at,
       dep_delay AS delay
FROM flights
WHERE dep_delay IS NOT NULL
