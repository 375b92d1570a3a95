/* interlace:
  description: The conditions at each airport, hour by hour.
  materialise: view
*/
SELECT
    origin,
    time_hour AS observed_hour,
    CASE
        WHEN precip > 0 AND temp <= 34 THEN 'snow or ice'
        WHEN precip > 0 THEN 'rain'
        WHEN visib < 3 THEN 'fog'
        WHEN wind_speed >= 25 THEN 'high wind'
        ELSE 'fair'
    END AS conditions
FROM raw.weather
