/* interlace:
  description: What the weather at the scheduled hour does to departures.
  checks:
    - percentage: percent_cancelled
*/
SELECT
    coalesce(weather.conditions, 'not recorded') AS conditions,
    count(*) AS flights,
    round(100 * avg(flights.cancelled::INTEGER), 1) AS percent_cancelled,
    round(avg(flights.departure_delay), 1) AS mean_departure_delay
FROM staging.flights
LEFT JOIN staging.weather
    ON weather.origin = flights.origin AND weather.observed_hour = flights.scheduled_hour
GROUP BY ALL
