-- The slot comes before the rows, because it only has later changes.
CREATE TABLE orders (id int PRIMARY KEY, store text, ordered_at timestamptz, cents int);
CREATE PUBLICATION shop_orders FOR TABLE orders;
SELECT pg_create_logical_replication_slot('shop_orders', 'pgoutput');
INSERT INTO orders
SELECT i, (ARRAY['leeds', 'york', 'bath'])[i % 3 + 1], TIMESTAMPTZ '2026-03-01Z' + i * INTERVAL '1 hour', 500 + i
FROM generate_series(1, 240) AS i;
