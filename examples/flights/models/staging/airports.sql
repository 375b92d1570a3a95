/* interlace:
  description: The source's airports, and four Caribbean destinations that it lacks.
  checks:
    - unique: code
*/
SELECT faa AS code, name FROM raw.airports
UNION ALL
SELECT faa, name FROM raw.missing_airports
