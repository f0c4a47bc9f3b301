"""The token, the limits and the queue."""

import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.served import PATIENCE, connect, held_analyzer, served, wait_for

from hf_mrl.server.gate import LONG_BODIES, Limits

LIMITS = Limits(body=20_000, texts=3, queue=1)


@pytest.fixture(scope="module")
def client():
    with served(limits=LIMITS) as client:
        yield client


def announce(client, length, *headers):
    """A connection that has sent only a request's head."""
    connection = connect(client)
    lines = ["POST /analyze HTTP/1.1", "Host: test", f"Content-Length: {length}", *headers, "\r\n"]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def status_of(connection):
    return int(connection.recv(4096).split()[1])


def post(client, *texts, **fields):
    return client.post("/analyze", json={"texts": texts, **fields})


def test_a_large_body_is_refused_before_it_is_sent(client):
    with announce(client, 10**12) as connection:
        assert status_of(connection) == 413


def test_a_client_that_sends_it_all_the_same_reads_the_limit(client):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        opener.open(str(client.base_url.join("/process")), b"a" * 8_000_000)
    assert refusal.value.code == 413 and b"20,000 bytes at most" in refusal.value.read()


def test_chunks_and_queries_count_too(client):
    assert client.post("/analyze", content=iter([b" " * 15_000] * 2)).status_code == 413
    assert client.post("/analyze", content=iter([b" " * 15_000, b'{"texts": []}'])).status_code == 200
    assert client.get("/process", params={"tokenizer": "", "data": "a" * 20_000}).status_code == 413


def test_a_long_list_and_many_alternatives_are_refused(client):
    assert post(client, *"abc").status_code == 200
    for response, field in (
        (post(client, *"abcd"), "texts"),
        (post(client, "a" * 1000, n_best=20), "n_best"),
    ):
        assert response.status_code == 413 and response.json()["detail"].startswith(field)


def test_a_full_queue_refuses_at_once_and_then_recovers():
    analyzer = held_analyzer()
    with served({"fake": analyzer}, limits=LIMITS) as client, ThreadPoolExecutor() as pool:
        first = pool.submit(post, client, "hold")
        assert analyzer.predictor.holding.wait(PATIENCE)
        with announce(client, 100) as connection:
            assert status_of(connection) == 503
        assert post(client, "a").headers["Retry-After"] == "1"
        assert client.get("/health").status_code == 200
        analyzer.predictor.release.set()
        assert [first.result().status_code, post(client, "a").status_code] == [200, 200]


def test_long_requests_leave_room_for_short_ones_and_give_theirs_back(client):
    connections = [announce(client, LIMITS.body, "Expect: 100-continue") for _ in range(LONG_BODIES)]
    assert set(map(status_of, connections)) == {100}
    assert [post(client, "a" * 10_000).status_code, post(client, "a").status_code] == [503, 200]
    for connection in connections:
        connection.close()
    wait_for(lambda: post(client, "a" * 10_000).status_code == 200)


def test_a_body_that_never_comes_loses_its_place():
    with served(limits=Limits(body_seconds=0.05)) as client, announce(client, 100) as connection:
        assert status_of(connection) == 408


def test_the_token_guards_all_but_the_pages():
    with served(token="secret") as client:
        for sent in ("", "Bearer", "Bearer wrong", "Basic secret", "Bearer סוד".encode()):
            for path in ("/analyze", "/process", "/models", "/%6dodels", "/models/"):
                response = client.post(path, headers={"Authorization": sent}, follow_redirects=True)
                assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert client.get("/models", headers={"Authorization": "bearer secret"}).status_code == 200
        assert {client.get(path).status_code for path in ("/", "/docs", "/openapi.json", "/health")} == {200}


def test_a_failure_is_logged_without_its_text(caplog):
    with served({"fake": held_analyzer()}) as client:
        assert [post(client, text).status_code for text in ("crash confidential", "a")] == [500, 200]
    assert "KeyError" in caplog.text and "in predict" in caplog.text and "confidential" not in caplog.text
