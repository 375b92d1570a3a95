def model(dbt, session):
    return dbt.ref("orders").filter("is_large").select("id")
