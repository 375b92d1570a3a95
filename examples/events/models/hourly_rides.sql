/* interlace:
  description: Rides from each station in each hour.
  checks:
    - unique: [station, hour]
    - range: {column: minutes, min: 0}
*/
SELECT station, date_trunc('hour', started_at) AS hour, count(*) AS rides, sum(minutes) AS minutes
FROM streams.rides
GROUP BY ALL
