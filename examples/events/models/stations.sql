SELECT
    station,
    CAST(sum(rides) AS BIGINT) AS rides,
    round(sum(minutes) / sum(rides), 1) AS mean_minutes,
    arg_max(hour, rides) AS busiest_hour
FROM hourly_rides
GROUP BY station
