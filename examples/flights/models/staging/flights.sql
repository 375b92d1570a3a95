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
WHERE origin IN var('airports')
