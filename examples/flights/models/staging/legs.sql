/* interlace:
  description: The flights that left, in the order in which each aircraft flew them.
  materialise: ephemeral
*/
SELECT tail_number, flight_date, scheduled_local_time, left_late
FROM staging.flights
WHERE NOT cancelled
ORDER BY tail_number, scheduled_local_time, carrier, flight_number
