/* interlace:
  description: The airlines' league table, as a file. Only production writes it.
  materialise: file
  path: out/carriers.csv
  format: csv
*/
SELECT carrier, airline, flights, mean_arrival_delay
FROM marts.carriers
ORDER BY mean_arrival_delay
