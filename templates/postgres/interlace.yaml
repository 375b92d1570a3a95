# Python models read these with connection("name"). ${VAR} comes from the environment, then .env.
connections:
  shop:
    type: postgres
    dsn: ${SOURCE_DSN}
