"""A helpdesk's API on this machine, to try the project on: python3 sample_api.py [PORT]

It starts with 250 tickets, and gains 10 each time that its last page is read.
"""

import json
import sys
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

OPENED = datetime(2026, 1, 1, tzinfo=UTC)
PAGE_SIZE = 100
tickets = []


def add_tickets(count):
    for number in range(len(tickets) + 1, len(tickets) + count + 1):
        tickets.append(
            {
                "id": number,
                "subject": f"Question {number}",
                "status": ("open", "waiting", "solved", "solved", "solved")[number % 5],
                "updated_at": OPENED + timedelta(hours=number),
            }
        )


class Helpdesk(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Bearer sample-token":
            self.send_error(401)
            return
        query = dict(parse_qsl(urlsplit(self.path).query))
        since = datetime.fromisoformat(query.get("since", OPENED.isoformat()))
        start = int(query.get("start", 0))
        found = [ticket for ticket in tickets if ticket["updated_at"] >= since][start:]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        if len(found) > PAGE_SIZE:
            following = urlencode(query | {"start": start + PAGE_SIZE})
            self.send_header("Link", f'</tickets?{following}>; rel="next"')
        else:
            add_tickets(10)
        self.end_headers()
        body = json.dumps({"tickets": found[:PAGE_SIZE]}, default=datetime.isoformat)
        self.wfile.write(body.encode())


if __name__ == "__main__":
    add_tickets(250)
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8765), Helpdesk)
    print(f"Serving http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
