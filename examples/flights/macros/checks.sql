CREATE MACRO check_percentage(model, col) AS TABLE
    SELECT * FROM model WHERE col NOT BETWEEN 0 AND 100;
