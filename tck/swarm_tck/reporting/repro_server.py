"""Serves the responses in responses.json, in their order, and prints each request. Usage: python server.py [PORT]"""

import json
import sys
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate, cycle, pairwise
from pathlib import Path
from time import sleep
from typing import Any, ClassVar
from urllib.parse import unquote, urlsplit

PAUSE_SECONDS = 0.002  # Without a pause, the client could read several pieces as one.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    responses_left: ClassVar["cycle[dict[str, Any]]"]
    lookups: ClassVar[dict[str, object]]
    """What a library is told when it looks its model up, by the end of the path."""

    def do_GET(self) -> None:
        if not self.answer_a_lookup():
            self.send_error(404)

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.answer_a_lookup():
            return
        print(f"POST {self.path}\n{request.decode(errors='replace')!a}", flush=True)
        if response := next(self.responses_left, None):
            self.play(response)
        else:
            self.send_error(400, "The library sent no request when this fault was seen")

    def answer_a_lookup(self) -> bool:
        path = unquote(urlsplit(self.path).path).rstrip("/")
        for ending, body in self.lookups.items():
            if path.endswith(ending):
                content = json.dumps(body).encode()
                self.send_response(200)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)
                return True
        return False

    def play(self, response: dict[str, Any]) -> None:
        pieces = pieces_of(response)
        if response["ending"] == "stalled" and not pieces:
            self.wait_for_the_client()
            return
        self.send_response(response["status"])
        for name, value in (response["headers"] | {"transfer-encoding": "chunked"}).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            sleep(PAUSE_SECONDS)
        if response["ending"] == "stalled":
            self.wait_for_the_client()
        if response["ending"] == "usual":
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True

    def wait_for_the_client(self) -> None:
        print("The response stays open until the client closes the connection.", flush=True)
        with suppress(ConnectionError):
            self.rfile.read(1)
        print("The client has closed the connection.", flush=True)


def pieces_of(response: dict[str, Any]) -> list[bytes]:
    body = response["response"].encode("latin-1" if response["is_binary"] else "utf-8")
    edges = [0, *accumulate(response["piece_sizes"][:-1]), len(body)]
    pieces = [body[start:end] for start, end in pairwise(edges) if body[start:end]]
    if response["headers"].get("content-encoding") != "gzip":
        return pieces
    packer = zlib.compressobj(wbits=31)
    return [*(packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH) for piece in pieces), packer.flush()]


if __name__ == "__main__":
    Handler.responses_left = cycle(json.loads(Path(__file__).with_name("responses.json").read_bytes()))
    Handler.lookups = json.loads(Path(__file__).with_name("lookups.json").read_bytes())
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
