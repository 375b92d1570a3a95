/* interlace:
  checks:
    - unique: status
*/
SELECT status, count(*) AS orders, sum(amount) AS amount
FROM orders
GROUP BY status
