/* interlace:
  description: One row for each customer, with what they have spent.
  checks:
    - unique: customer_id
    - row_count: {min: 1}
*/
SELECT
    customer_id,
    count(*) AS orders,
    sum(amount) AS spent,
    max(ordered_on) AS last_order_on
FROM orders
GROUP BY customer_id
