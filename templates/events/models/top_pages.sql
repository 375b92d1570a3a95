/* interlace:
  checks:
    - unique: page
*/
SELECT page, CAST(sum(clicks) AS BIGINT) AS clicks
FROM daily_clicks
GROUP BY page
ORDER BY clicks DESC
LIMIT 10
