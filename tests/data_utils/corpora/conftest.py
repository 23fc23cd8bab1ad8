import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sdp_gnn.data_utils.corpora import propbank, semeval, universal


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content) + self.server.n_missing_bytes))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A loopback server of `files`, which stands in for every default address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.n_missing_bytes = {}, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(semeval, "OPEN_SDP_URL", f"{server.url}/content")
        monkeypatch.setattr(universal, "UD_URL", server.url)
        monkeypatch.setattr(propbank, "PROPBANK_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SDP_CACHE", str(tmp_path / "cache"))
        monkeypatch.chdir(tmp_path)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
