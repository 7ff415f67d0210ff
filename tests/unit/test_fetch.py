import os
from http.server import SimpleHTTPRequestHandler

from support import run_geolect, serve_http


def test_fetch_rejects_a_checksum_mismatch(tmp_path):
    class WrongContentHandler(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"something else")

    environment = os.environ | {"GEOLECT_CACHE": str(tmp_path / "cache")}
    with serve_http(WrongContentHandler) as address:
        message = run_geolect(
            "fetch",
            "wenker",
            "--base-url",
            address,
            cwd=tmp_path,
            env=environment,
            expect_failure=True,
        )
    assert "SHA256" in message
    assert not (tmp_path / "data").exists()
