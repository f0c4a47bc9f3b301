"""A stand-in for the Hugging Face Hub on loopback, with commits, revisions and private repositories.

Like the real one, it refuses a free account's Gradio Space, a language that is no ISO 639 code, and
weights outside LFS.
"""

import json
import os
import re
from base64 import b64decode
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

from huggingface_hub import RepoCard
from support.loopback import serving

TOKEN = "hf_standin"

_API = re.compile(r"/api/(model|dataset|space)s/([^/]+/[^/]+)(?:/([\w-]+)/([^/]+)(?:/(.*))?)?")
_FILE = re.compile(r"/(?:(dataset|space)s/)?([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")
_BATCH = re.compile(r"/(?:(dataset|space)s/)?([^/]+/[^/]+)\.git/info/lfs/objects/(batch)()()")


def needs_lfs(path, size):
    return path.endswith((".safetensors", ".pt", ".pth", ".bin", ".parquet")) or size > 10_000_000


def card_errors(content):
    languages = RepoCard(content).data.get("language") or []
    languages = languages if isinstance(languages, list) else [languages]
    wrong = [each for each in languages if not re.fullmatch("[a-z]{2,3}|code|multilingual", str(each))]
    return [{"message": f'"language" must be an ISO 639 code, not "{each}"'} for each in wrong]


@dataclass
class Repository:
    """`commits` has each commit's files by its hash, oldest first."""

    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[f"{len(self.commits):040x}"] = self.files | files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        path, self.query = unquote(address.path), parse_qs(address.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(path)
        is_known = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if path == "/api/validate-yaml":
            errors = card_errors(json.loads(self.body)["content"])
            return self.reply({"errors": errors}, 400 if errors else 200)
        if path == "/lfs":
            self.server.large_files[sha256(self.body).hexdigest()] = self.body
            return self.reply({})
        if path == "/api/repos/create":
            return self.create(json.loads(self.body)) if is_known else self.refuse(401, "Unauthorized")
        found = _API.fullmatch(path) or _FILE.fullmatch(path) or _BATCH.fullmatch(path)
        kind, name, action, revision, rest = found.groups() if found else [None] * 5
        self.name, self.repository = name, self.server.repositories.get((kind or "model", name))
        if self.repository is None or (self.repository.private and not is_known):
            return self.refuse(404, "RepoNotFound")
        self.sha = self.repository.head if revision in (None, "", "main") else revision
        if self.sha not in self.repository.commits:
            return self.refuse(404, "RevisionNotFound")
        self.files = self.repository.commits[self.sha]
        return getattr(self, (action or "revision").replace("-", "_"))(rest or "")

    do_HEAD = do_POST = do_PUT = do_GET

    def create(self, request):
        kind, name = request.get("type") or "model", f"{request['organization'] or 'user'}/{request['name']}"
        private = bool(request.get("private")) or request.get("visibility") == "private"
        if kind == "space" and request["sdk"] != "static":
            return self.refuse(402, "PaymentRequired")
        self.server.repositories.setdefault((kind, name), Repository(private))
        return self.reply({"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"})

    def revision_of(self):
        siblings = [{"rfilename": name} for name in self.files]
        return {"id": self.name, "sha": self.sha, "private": self.repository.private, "siblings": siblings}

    def entries(self):
        folders = {name.rpartition("/")[0] for name in self.files} - {""}
        return [{"type": "directory", "path": name, "oid": "0"} for name in folders] + [
            {"type": "file", "path": name, "size": len(data), "oid": sha1(data).hexdigest()}
            for name, data in self.files.items()
        ]

    def revision(self, _):
        self.reply(self.revision_of())

    def tree(self, folder):
        is_deep = self.query.get("recursive", [""])[0].lower() == "true"
        prefix = f"{folder}/" if folder else ""
        inside = [each for each in self.entries() if each["path"].startswith(prefix)]
        if folder and not inside:
            return self.refuse(404, "EntryNotFound")
        return self.reply([each for each in inside if is_deep or "/" not in each["path"][len(prefix) :]])

    def paths_info(self, _):
        self.reply([each for each in self.entries() if each["path"] in parse_qs(self.body.decode())["paths"]])

    def resolve(self, name):
        if name not in self.files:
            return self.refuse(404, "EntryNotFound", {"X-Repo-Commit": self.sha})
        data, status = self.files[name], 200
        headers = {"X-Repo-Commit": self.sha, "ETag": f'"{sha1(data).hexdigest()}"'}
        if part := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            data, status = data[int(part[1]) : int(part[2]) + 1], 206
        return self.reply(data, status, headers)

    def preupload(self, _):
        files = json.loads(self.body)["files"]
        for each in files:
            each["uploadMode"] = "lfs" if needs_lfs(each["path"], each["size"]) else "regular"
        self.reply({"files": [{**each, "shouldIgnore": False} for each in files]})

    def batch(self, _):
        actions = {"upload": {"href": f"{self.server.url}/lfs"}}
        self.reply({"objects": [{**each, "actions": actions} for each in json.loads(self.body)["objects"]]})

    def commit(self, _):
        if self.server.refuses_commits:
            return self.refuse(403, "Forbidden")
        lines = [(line["key"], line["value"]) for line in map(json.loads, self.body.splitlines())]
        files = {each["path"]: b64decode(each["content"]) for key, each in lines if key == "file"}
        if any(needs_lfs(path, len(data)) for path, data in files.items()):
            return self.refuse(400, "NeedsLfs")
        if card_errors(files.get("README.md", b"---\n{}\n---\n").decode()):
            return self.refuse(400, "InvalidCard")
        large = {
            each["path"]: self.server.large_files[each["oid"]] for key, each in lines if key == "lfsFile"
        }
        self.repository.commit(files | large)
        head = self.repository.head
        return self.reply({"commitUrl": f"{self.server.url}/{self.name}/commit/{head}", "commitOid": head})

    def refuse(self, status, code, headers=None):
        self.reply({"error": code}, status, {"X-Error-Code": code, **(headers or {})})

    def reply(self, content, status=200, headers=None):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in_hub():
    """The server has `repositories` by kind and name, the `requests` so far, and `refuses_commits`."""
    with serving(Handler) as hub:
        hub.repositories, hub.requests, hub.refuses_commits = {}, [], False
        hub.large_files = {}
        yield hub


def environment(hub, home, **settings):
    """For a new process whose only Hub is the stand-in, with its caches in `home`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_HUB_")}
    return inherited | {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(home),
        "HF_TOKEN": TOKEN,
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "no_proxy": "127.0.0.1",
        **settings,
    }
