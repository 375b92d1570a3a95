select `a`:b, c::array<struct<d: int>> from t version as of 1 lateral view explode(x) e as f, g |> where r"\" minus table u cluster by a
