"""A stand-in for the Hub on loopback, with the routes that publishing and `evaluate.load` use."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import yaml

TOKEN = "hf_stand_in"
READ_TOKEN = "hf_read_only"
# The Hub's own words.
NO_PLAN = (
    "Static Spaces are free for everyone, but hosting Gradio and Docker Spaces on free cpu-basic requires a"
    " PRO subscription. Subscribe at https://huggingface.co/pro"
)
NO_STORAGE = "Private repository storage limit reached, please upgrade your plan"


def template(sdk):
    """Return the files with which the Hub starts a Space."""
    page = {"index.html": b"Welcome", "style.css": b"body {}"} if sdk == "static" else {}
    return {".gitattributes": b"", "README.md": f"---\nsdk: {sdk}\n---\n".encode(), **page}


@dataclass
class Space:
    private: bool = False
    #: The files after each commit.
    commits: list = field(default_factory=lambda: [template("gradio")])
    title: str = "initial commit"

    @property
    def files(self):
        return self.commits[-1]

    @property
    def sdk(self):
        found = re.search(rb"^sdk: (\w+)", self.files.get("README.md", b""), re.MULTILINE)
        return found and found[1].decode()

    def commit_id(self, number=-1):
        return f"{number % len(self.commits) + 1:040x}"


def blob_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append((self.command, path))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(self.server.requests) > self.server.rate_limit:
            limit = {"RateLimit": '"api";r=0;t=55', "RateLimit-Policy": '"fixed window";"api";q=500;w=300'}
            return self.reply({"error": "We had to rate limit you"}, 429, limit)
        if self.command == "PUT":
            self.server.large_files[path.removeprefix("/lfs/")] = body
            return self.reply({})
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        is_known, writes = token in (TOKEN, READ_TOKEN), self.command in ("POST", "DELETE")
        if not is_known and (token or writes):
            return self.reply({"error": "Invalid credentials in Authorization header"}, 401)
        if writes and token == READ_TOKEN:
            return self.reply({"error": "You don't have the rights to do this under this namespace"}, 403)
        if path == "/api/repos/delete":
            del self.server.spaces["{organization}/{name}".format(**json.loads(body))]
            return self.reply({})
        if path.endswith(".git/info/lfs/objects/batch"):
            return self.reply(
                {"objects": [self.upload_address(each) for each in json.loads(body)["objects"]]}
            )
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path == "/api/validate-yaml":
            metadata = yaml.safe_load(json.loads(body)["content"].split("---\n")[1])
            errors = [{"message": f"no {key}"} for key in ("sdk", "app_file") if key not in metadata]
            return self.reply({"errors": errors}, 400 if errors else 200)
        route = re.fullmatch(r"(?:/api)?/spaces/([^/]+/[^/]+)(?:/(\w+)/([^/]+)/?(.*))?", path)
        space = route and self.server.spaces.get(route[1])
        if not space or (space.private and not is_known):
            return self.reply({"error": "Repository not found"}, 404)
        if route[2] is None:
            return self.reply({"id": route[1], "private": space.private, "sdk": space.sdk})
        return getattr(self, route[2])(space, revision=route[3], name=route[4], body=body)

    do_HEAD = do_POST = do_PUT = do_DELETE = do_GET

    def create(self, request):
        repo_id = f"{request['organization']}/{request['name']}"
        if request["sdk"] != "static" and not self.server.paid:
            return self.reply({"error": NO_PLAN}, 402)
        status = 409 if repo_id in self.server.spaces else 200
        private = request.get("visibility") == "private" or bool(request.get("private"))
        self.server.spaces.setdefault(repo_id, Space(private, [template(request["sdk"])]))
        self.reply({"url": f"{self.server.url}/spaces/{repo_id}"}, status)

    def tree(self, space, **_):
        self.reply([self.entry(path, data) for path, data in space.files.items()])

    def entry(self, path, data):
        entry = {"type": "file", "path": path, "oid": blob_id(data), "size": len(data)}
        if (oid := hashlib.sha256(data).hexdigest()) in self.server.large_files:
            entry |= {"oid": blob_id(oid.encode()), "lfs": {"oid": oid, "size": len(data), "pointerSize": 1}}
        return entry

    def upload_address(self, file):
        return {**file, "actions": {"upload": {"href": f"{self.server.url}/lfs/{file['oid']}"}}}

    def commits(self, space, **_):
        commit = {"authors": [], "date": "2026-01-01T00:00:00.000Z", "title": space.title, "message": ""}
        self.reply([{"id": space.commit_id(number), **commit} for number in range(len(space.commits))])

    def preupload(self, space, body, **_):
        files = json.loads(body)["files"]
        modes = {f["path"]: "lfs" if f["size"] > self.server.largest_in_git else "regular" for f in files}
        self.reply({"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]})

    def commit(self, space, body, **_):
        if space is self.server.spaces.get(self.server.full_at):
            return self.reply({"error": NO_STORAGE}, 403)
        files = dict(space.files)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = self.server.large_files[line["value"]["oid"]]
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        space.commits.append(files)
        url = self.server.url + self.path.removeprefix("/api").replace("/main", f"/{space.commit_id()}")
        self.reply({"commitUrl": url, "commitOid": space.commit_id()})

    def resolve(self, space, revision, name, **_):
        revisions = {space.commit_id(number): files for number, files in enumerate(space.commits)}
        content = {**revisions, "main": space.files}.get(revision, {}).get(name)
        if content is None:
            return self.reply({"error": "Entry not found"}, 404)
        self.reply(content, is_cut=name == self.server.cut)

    def reply(self, content, status=200, headers=None, is_cut=False):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", f'"{blob_id(data)}"')
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if is_cut else data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def stand_in_hub():
    """Yield a running server, with its `url`, its `spaces` by id, and the `requests` that it has had."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.spaces, server.requests, server.large_files = {}, [], {}
        # What tests may change: the plan, the Hub's limits, the Space at which the storage is full, and the
        # file whose download breaks off.
        server.paid, server.rate_limit, server.largest_in_git = True, 3000, 10 << 20
        server.full_at = server.cut = None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
