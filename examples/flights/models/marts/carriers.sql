/* interlace:
  description: How punctual each airline is.
  columns: {carrier: VARCHAR, airline: VARCHAR, flights: BIGINT, mean_arrival_delay: DOUBLE}
  checks:
    - unique: carrier
*/
SELECT
    carrier,
    airlines.name AS airline,
    count(*) AS flights,
    round(avg(flights.arrival_delay), 2) AS mean_arrival_delay
FROM staging.flights
JOIN raw.airlines USING (carrier)
GROUP BY carrier, airlines.name
