/* interlace:
  description: How often an aircraft that starts its day late still ends it on time.
*/
SELECT carrier,
       sum(len(delays)) AS flights,
       count(*) FILTER (len(delays) > 1 AND delays[1] >= 15) AS late_starts,
       count(*) FILTER (len(delays) > 1 AND delays[1] >= 15 AND delays[-1] < 15) AS recovered
FROM rotations
GROUP BY carrier
