/* interlace:
  description: Why events were turned away.
*/
SELECT error, count(*) AS events
FROM streams.rides__quarantine
GROUP BY error
