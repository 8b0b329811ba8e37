"""A download that breaks off."""

import io
import os
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import patch

from expansion import resources


@contextmanager
def breaking_off_once() -> Iterator[resources.Resource]:
    """A resource on loopback, whose maker hangs up halfway through its first answer."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("wordnet/data.noun", "nouns " * 1000)
    data = buffer.getvalue()
    answers = [data[: len(data) // 2], data]

    class Maker(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            heading = b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data)
            self.wfile.write(heading + answers.pop(0))

    with HTTPServer(("127.0.0.1", 0), Maker) as maker, patch.dict(os.environ, no_proxy="*"):
        threading.Thread(target=maker.serve_forever, args=[0.01], daemon=True).start()
        try:
            url = f"http://127.0.0.1:{maker.server_port}/a.zip"
            yield replace(resources.WORDNET, url=url, files_sha256="")
        finally:
            maker.shutdown()
