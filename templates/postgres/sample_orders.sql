CREATE TABLE sample_orders (
    id bigint PRIMARY KEY,
    status text NOT NULL,
    amount numeric(12, 2) NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO sample_orders VALUES
    (1, 'shipped', 42.50, '2026-03-02 09:15Z'),
    (2, 'shipped', 118.00, '2026-03-02 16:40Z'),
    (3, 'returned', 23.95, '2026-03-03 11:05Z'),
    (4, 'placed', 64.10, '2026-03-04 08:30Z');
