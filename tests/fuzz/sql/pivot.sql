select * from (with t as (from a) pivot t on k in ('x') using sum(n) as s group by g) p unpivot (v for k in (a, b)), read_csv(['a.csv']), 'b.csv' using sample 1%
