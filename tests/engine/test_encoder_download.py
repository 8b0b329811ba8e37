"""The encoder's download, from a Hugging Face on loopback that hangs up."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from expansion.encoding.download import GRAPH, encoder_folder, fetch_encoder
from tests.engine.test_encoding import tiny  # noqa: F401

# In a process of its own, since the client reads its address as it is imported.
FETCH = """
import sys, time
from expansion.encoding.download import fetch_encoder
from expansion.errors import MissingResource
time.sleep = lambda seconds: None  # between the client's own tries
for name in sys.argv[1:]:
    try:
        fetch_encoder(name, 1)
    except MissingResource as error:
        print(error)
"""


def test_an_interrupted_download_is_named_and_the_next_succeeds(tiny, tmp_path):  # noqa: F811
    folder, is_mended = tiny[0], threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if re.fullmatch("/maker/old/.*/tokenizer.json", self.path):
                return self.send_error(404)  # as a mirror does
            data = (folder / self.path.rpartition("/")[2]).read_bytes()
            start = int(self.headers.get("Range", "0-").removeprefix("bytes=").rstrip("-"))
            self.send_response(206 if start else 200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", len(data) - start)
            self.end_headers()
            is_cut = self.path.endswith(".safetensors") and not is_mended.is_set()
            return data[start : len(data) // 2 if is_cut else None]

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}
        own |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
        command, fetched = (
            [sys.executable, "-c", FETCH, "maker/tiny"],
            encoder_folder("maker/tiny", 1),
        )
        try:
            said = subprocess.check_output([*command, "maker/old"], env=own, text=True)
            assert "maker/old has no tokenizer.json" in said
            assert "could not be fetched from Hugging Face" in said
            assert not any(path.is_dir() for path in fetched.parent.iterdir())
            is_mended.set()
            assert subprocess.check_output(command, env=own, text=True) == ""
        finally:
            hub.shutdown()
    assert (fetched / GRAPH).read_bytes() == (fetch_encoder(str(folder), 1) / GRAPH).read_bytes()
