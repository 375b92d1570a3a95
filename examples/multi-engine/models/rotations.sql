/* interlace:
  engine: spark
  description: Each aircraft's day, with its delays in the order of its flights.
  checks:
    - unique: [carrier, aircraft, day]
*/
SELECT carrier,
       aircraft,
       day,
       transform(sort_array(collect_list(struct(left_at, delay))), leg -> leg.delay) AS delays
FROM departures
GROUP BY carrier, aircraft, day
