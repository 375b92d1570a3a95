/* interlace:
  materialise: file
  path: export/sales
  format: parquet
  partition_by: region
*/
SELECT daily_sales.*, coalesce(region, 'unknown') AS region
FROM daily_sales LEFT JOIN stores USING (store)
