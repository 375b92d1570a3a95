# Python models read these with connection("name"). ${VAR} comes from the environment, then .env.
connections:
  helpdesk:
    type: http
    base_url: ${API_URL:-http://127.0.0.1:8765}
    headers:
      Authorization: Bearer ${API_TOKEN:-sample-token}
