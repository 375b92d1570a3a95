/* interlace:
  description: Each store's region, from the newest file that names it.
  schedule: {watch: drop/*.csv}
  checks: [{accepted_values: {column: region, values: [north, south]}}]
*/
SELECT store, arg_max(region, filename) AS region
FROM read_csv('drop/*.csv', filename = true)
GROUP BY store
