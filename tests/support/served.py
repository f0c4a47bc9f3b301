"""The server on a free port of the loopback interface, and a model that a test can hold up."""

import socket
import time
from contextlib import contextmanager
from threading import Event, Thread

import httpx
import uvicorn
from support.fake_analyzer import PrefixPredictor, fake_analyzer

from hf_mrl.server.app import create_app
from hf_mrl.server.catalogue import Catalogue

PATIENCE = 120


@contextmanager
def served(analyzers=None, **options):
    """A client of a server in this process. The options are those of `create_app`."""
    app = create_app(Catalogue(analyzers or {"fake": fake_analyzer()}), **options)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with client_of(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


def client_of(url):
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)


def connect(client):
    """A bare connection, for requests that no client library would send."""
    return socket.create_connection((client.base_url.host, client.base_url.port), PATIENCE)


def wait_for(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


class HeldPredictor(PrefixPredictor):
    """Records each call's sentences. One with the token "hold" waits for `release`, and "crash" fails."""

    def __init__(self):
        self.calls, self.holding, self.release = [], Event(), Event()

    def predict(self, sentences, **options):
        self.calls.append(sentences)
        tokens = [token for sentence in sentences for token in sentence]
        if "hold" in tokens:
            self.holding.set()
            assert self.release.wait(PATIENCE)
        if "crash" in tokens:
            raise KeyError(tokens)
        return super().predict(sentences, **options)


def held_analyzer():
    analyzer = fake_analyzer(threads=1)
    analyzer.predictor = HeldPredictor()
    return analyzer
