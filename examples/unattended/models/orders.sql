/* interlace:
  description: The application's orders as they are now.
  strategy: full_merge
  key: id
*/
SELECT id, store, ordered_at, cents
FROM streams.order_changes
WHERE _offset > (SELECT coalesce(max(_offset), 0) FROM streams.order_changes WHERE _change = 'truncate')
QUALIFY row_number() OVER (PARTITION BY id ORDER BY _offset DESC) = 1 AND _change <> 'delete'
