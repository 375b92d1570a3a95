booleans:
  - round_trip: >
      FROM (VALUES (true), (false), (NULL)) t(v)

integers:
  - round_trip: >
      FROM (VALUES ((-128)::TINYINT, 2147483647, -9223372036854775808), (NULL, NULL,
      9223372036854775807)) t(small, middle, large)

unsigned and huge integers:
  - round_trip: >
      SELECT 18446744073709551615::UBIGINT AS a, 255::UTINYINT AS b,
      -99999999999999999999999999999999999999::HUGEINT AS c

decimals:
  - round_trip: >
      FROM (VALUES (-0.0001::DECIMAL(18,4), 1234567890123456789012345678.0123456789), (NULL,
      NULL)) t(short, long_one)

floats:
  - round_trip: >
      FROM (VALUES (0.1::DOUBLE + 0.2::DOUBLE, 0.1::FLOAT), ('NaN', 'Infinity'), (1e308,
      '-Infinity'), (NULL, NULL)) t(wide, narrow)

text:
  - round_trip: >
      FROM (VALUES ('it''s "quoted" \ ${x} ? %s'), ('Zoë 日本 😀' || chr(10) || chr(9)), (''), (' '), (NULL)) t(v)

bytes:
  - round_trip: >
      FROM (VALUES ('\x00\xFF'::BLOB), (''), (NULL)) t(v)

dates:
  - round_trip: >
      FROM (VALUES (DATE '2020-02-29'), ('1900-01-01'), ('9999-12-31'), (NULL)) t(v)

timestamps:
  - round_trip: >
      FROM (VALUES (TIMESTAMP '2020-03-29 02:30:00.123456'), ('1969-12-31 23:59:59.999999'),
      ('9999-12-31 00:00:00'), (NULL)) t(v)

timestamps with a zone:
  - round_trip: >
      FROM (VALUES (TIMESTAMPTZ '2020-01-02 03:04:05.123456+05:30'), (NULL)) t(v)

times of day:
  - round_trip: >
      FROM (VALUES (TIME '23:59:59.999999'), (NULL)) t(v)

intervals:
  - round_trip: >
      FROM (VALUES (INTERVAL '1 month 2 days 3 seconds'), (NULL)) t(v)

UUIDs and enums:
  - round_trip: >
      SELECT '123e4567-e89b-12d3-a456-426614174000'::UUID AS a, 'on'::ENUM('on', 'off') AS b

JSON:
  - round_trip: >
      FROM (VALUES ('[1]'::JSON), ('"text"'), (NULL)) t(v)

lists:
  - round_trip: >
      FROM (VALUES ([1, NULL], ['a', 'b,c']), ([], NULL)) t(numbers, words)

structs and maps:
  - round_trip: >
      FROM (VALUES ({'a': 1, 'b': ['x'], 'c': DATE '2020-01-02'}, MAP {'k': 1.5::DOUBLE}), (NULL,
      NULL)) t(fields, pairs)

a table without rows:
  - round_trip: >
      SELECT 1 AS n, 'a' AS word WHERE false

100,000 rows:
  - round_trip: >
      SELECT i, md5(i::VARCHAR) AS word FROM range(100000) t(i)

the smallest change of a value is noticed:
  - tables:
      batch: >
        SELECT id, 0.3::DOUBLE AS share, 'a' AS word, '\x00'::BLOB AS bytes, [1] AS items,
        TIMESTAMP '2020-01-02 03:04:05.000001' AS seen, TIMESTAMPTZ '2020-01-02 03:04:05.000001+00' AS zoned
        FROM range(7) t(id)
    models:
      hashed: "/* interlace: {strategy: hash_merge, key: id} */ SELECT * FROM {schema}.batch"
      mirrored: "/* interlace: {strategy: full_merge, key: id} */ SELECT * FROM {schema}.batch"
      copied: SELECT * FROM {schema}.batch
      counted: SELECT count(*) AS n FROM copied
    do: apply
  - do: run
    with: {changed: true}
    gives: {rows: {hashed: {updated: 0}, mirrored: {updated: 0}}}
  - tables:
      batch: >
        SELECT id, if(id = 1, 0.1::DOUBLE + 0.2::DOUBLE, 0.3) AS share, if(id = 2, 'A', 'a') AS word,
        if(id = 3, '\x01', '\x00')::BLOB AS bytes, if(id = 4, [1, NULL], [1]) AS items,
        if(id = 5, '2020-01-02 03:04:05.000002', '2020-01-02 03:04:05.000001')::TIMESTAMP AS seen,
        if(id = 6, '2020-01-02 03:04:05.000002+00', '2020-01-02 03:04:05.000001+00')::TIMESTAMPTZ AS zoned
        FROM range(7) t(id)
    do: run
    with: {changed: true}
    gives: {rows: {hashed: {updated: 6}, mirrored: {updated: 6}}}
    read: SELECT word FROM copied WHERE id = 2
    rows: VALUES ('A')
