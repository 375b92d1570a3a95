/* interlace:
  checks:
    - {type: accepted_values, column: status, values: [open, waiting, solved]}
*/
SELECT status, count(*) AS tickets, max(updated_at) AS last_updated_at
FROM tickets
GROUP BY status
