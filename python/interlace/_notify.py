"""Sends the files of src/ops/outbox.h, from a process of its own that no run has to wait for."""

import contextlib
import fcntl
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)
_REQUEST_SECONDS, _LINGER_SECONDS = 10, 1
_LIFE_SECONDS = 24 * 3600
_COMPLAINTS = "complaints"
_WORTH_REPEATING = (408, 429)


def _post(url: str, body: bytes) -> tuple[str, bool]:
    """What went wrong, without the address, which is a secret; and whether that may pass."""
    import http.client
    import urllib.error
    import urllib.request

    class StayPut(urllib.request.HTTPRedirectHandler):
        def redirect_request(self, *_details: object) -> None:
            """It would go on as a GET, and seem to succeed."""

    try:
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        urllib.request.build_opener(StayPut).open(request, timeout=_REQUEST_SECONDS).close()
    except urllib.error.HTTPError as error:
        return (
            f"its receiver answered {error.code}",
            error.code >= 500 or error.code in _WORTH_REPEATING,
        )
    except (ValueError, http.client.InvalidURL):
        return "its url is not valid", False
    except (OSError, http.client.HTTPException) as error:
        return (
            f"its receiver could not be reached ({type(getattr(error, 'reason', error)).__name__})",
            True,
        )
    return "", False


def _send_to(folder: Path, digest: str, url: str, complaints: set[str]) -> bool:
    """In order, so that a recovery never overtakes its failure. Tells whether all have gone."""
    for file in sorted(folder.glob(f"*-{digest}.json")):
        fault, may_pass = _post(url, file.read_bytes())
        if fault and fault not in complaints:
            complaints.add(fault)
            outcome = "is tried again" if may_pass else "was dropped"
            with (folder / _COMPLAINTS).open("a") as log:
                print(f"a notification {outcome}: {fault}", file=log)
        if may_pass:
            return False
        file.unlink()
    return True


def _send_all(folder: Path, urls: dict[str, str]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    complaints: set[str] = set()
    with ThreadPoolExecutor(len(urls)) as pool:
        for pause in _PAUSES:
            sent = pool.map(lambda digest: _send_to(folder, digest, urls[digest], complaints), urls)
            if all(list(sent)) and not _waiting(folder, urls):
                return
            time.sleep(pause)


def _waiting(folder: Path, urls: dict[str, str]) -> bool:
    return any(file.stem.rpartition("-")[2] in urls for file in folder.glob("*.json"))


def _main() -> None:
    request = json.load(sys.stdin)
    folder = Path(request["folder"])
    with (folder / "lock").open("w") as lock:
        for _ in range(20):  # another sender takes these files too, unless it is about to end
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _send_all(folder, request["urls"])
                return
            time.sleep(0.05)


def _start(request: dict[str, Any], _call: object) -> dict[str, list[str]]:
    folder, complaints = Path(request["folder"]), []
    for file in folder.glob("*.json"):
        if int(file.name.partition("-")[0]) / 1e6 < time.time() - _LIFE_SECONDS:
            file.unlink(missing_ok=True)
            complaints.append("a notification was dropped, after a day of attempts")
    if _waiting(folder, request["urls"]):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", __file__]
        sender = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
        assert sender.stdin
        with sender.stdin:
            sender.stdin.write(json.dumps(request).encode())
        with contextlib.suppress(subprocess.TimeoutExpired):
            sender.wait(_LINGER_SECONDS * request["lingers"])
    with contextlib.suppress(FileNotFoundError):
        complaints += (folder / _COMPLAINTS).read_text().splitlines()
        (folder / _COMPLAINTS).unlink()
    return {"complaints": list(dict.fromkeys(complaints))}


OPERATIONS = {"notify": _start}

if __name__ == "__main__":
    _main()
