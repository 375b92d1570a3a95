/* interlace:
  description: One row for each scheduled departure. Delays are in minutes.
  checks:
    - unique: [flight_date, carrier, flight_number, origin]
    - {type: range, column: distance_miles, min: 1, max: 5000}
    - {type: expression, expression: NOT cancelled OR arrival_delay IS NULL}
    - {type: relationships, column: carrier, to: raw.airlines, field: carrier}
    - {type: relationships, column: destination, to: staging.airports, field: code}
*/
SELECT
    make_date(year, month, day) AS flight_date,
    make_timestamp(year, month, day, hour, minute, 0) AS scheduled_local_time,
    time_hour AS scheduled_hour,
    carrier,
    flight AS flight_number,
    tailnum AS tail_number,
    origin,
    dest AS destination,
    distance AS distance_miles,
    dep_time IS NULL AS cancelled,
    dep_delay AS departure_delay,
    arr_delay AS arrival_delay,
    dep_delay >= var('late_minutes') AS left_late
FROM raw.flights
