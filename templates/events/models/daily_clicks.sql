/* interlace:
  description: Clicks for each page and day. The daemon refreshes it as events arrive.
*/
SELECT CAST(clicked_at AS DATE) AS day, page, count(*) AS clicks
FROM streams.clicks
GROUP BY ALL
