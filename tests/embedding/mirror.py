"""A mirror of the hub. Like a real one, it passes on the hub's Xet headers but cannot serve Xet."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_FILE = re.compile(r"/(.+)/resolve/\w+/(.+)")  # /some/tiny/resolve/main/config.json
_API = re.compile(r"/api/models/([\w-]+/[\w-]+)(/tree/\w+|/revision/\w+)?")  # /api/models/some/tiny


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.downloads = []
        self.was_asked_for_xet = False
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, name, folder):
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        self.repositories[name] = hashlib.sha1(b"".join(files.values())).hexdigest(), files

    def close(self, *_):
        self.shutdown()
        self.server_close()

    __exit__ = close


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.was_asked_for_xet |= "xet" in path
        api, file = _API.fullmatch(path), _FILE.fullmatch(path)
        known = api or file
        commit, files = self.server.repositories.get(known and known[1], (None, {}))
        headers = {"X-Repo-Commit": commit}
        if api and commit:
            tree = [{"type": "file", "path": name, "size": len(files[name]), "oid": commit} for name in files]
            info = {"id": api[1], "sha": commit, "siblings": [{"rfilename": name} for name in files]}
            self._reply(200, headers, json.dumps(tree if "/tree/" in path else info).encode())
        elif file and file[2] in files:
            headers["ETag"] = hashlib.sha256(files[file[2]]).hexdigest()
            if file[2].endswith(".safetensors"):
                headers["X-Xet-Hash"] = headers["ETag"]
                headers["X-Xet-Refresh-Route"] = f"{self.server.url}/xet-read-token"
            if self.command == "GET":
                self.server.downloads.append(file[2])
            self._reply(200, headers, files[file[2]])
        else:
            self._reply(404, headers | {"X-Error-Code": "EntryNotFound"}, b"")

    do_HEAD = do_GET  # noqa: N815

    def _reply(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
