"""Serves the emulator on loopback, and appends each request to a file as a line of JSON.

It runs in the emulator's own environment: `python snowflake_server.py PORT FILE`.
"""

import gzip
import json
import sys

import uvicorn
from fakesnow.server import app


async def recording(scope, receive, send):
    """The emulator answers what it cannot do with status 500, which clients retry without end."""
    parts = []

    async def receiving():
        message = await receive()
        parts.append(message.get("body", b""))
        if not message.get("more_body") and scope["method"] == "POST":
            body = b"".join(parts)
            body = gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body
            request = {"path": scope["path"], "query": scope["query_string"].decode()}
            with open(sys.argv[2], "a") as log:
                print(json.dumps(request | json.loads(body or "{}")), file=log)
        return message

    async def sending(message):
        await send(message | {"status": 200} if message.get("status") == 500 else message)

    if scope["path"].endswith("abort-request"):  # which the emulator answers without reading it
        while (await receiving()).get("more_body"):
            pass
    await app(scope, receiving, sending)


uvicorn.run(
    recording, host="127.0.0.1", port=int(sys.argv[1]), lifespan="off", log_level="critical"
)
