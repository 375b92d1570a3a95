/* interlace:
  description: Orders that count towards revenue.
  checks:
    - not_null: order_id
    - unique: order_id
    - {type: accepted_values, column: status, values: [placed, shipped]}
*/
SELECT
    order_id,
    customer_id,
    ordered_on,
    status,
    amount::DECIMAL(12, 2) AS amount
FROM raw.orders
WHERE status <> 'returned' AND amount >= var('smallest_order')
