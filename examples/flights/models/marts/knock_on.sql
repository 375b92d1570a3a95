/* interlace:
  description: How a late departure carries over to the aircraft's next one from New York.
*/
SELECT
    least(late_before, 2) AS late_before,
    count(*) AS flights,
    round(100 * avg(left_late::INTEGER), 1) AS percent_late
FROM staging.streaks
GROUP BY ALL
