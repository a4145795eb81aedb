import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from pictures import ANSWER, LOOKUPS, QUESTION, draw_table, png
from scripted import SURE

from cellsight import ModelError, Result

PICTURE = png(draw_table())
FORM = {"content-type": "multipart/form-data; boundary=b"}
OPENING = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False, timeout=120) as session:
        yield session


@pytest.fixture
def ask(client):
    def post(url, content=PICTURE, headers=None, **fields):
        return client.post(url, files={"file": content}, data={"question": QUESTION} | fields, headers=headers)

    return post


class Stall:
    """Holds the model until it is released."""

    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def __call__(self, passage):
        self.entered.set()
        self.released.wait(120)
        return SURE


def test_an_upload_gets_a_result(serve, make_agent, ask):
    result = Result.model_validate_json(ask(serve(make_agent()) + "/ask", page="").content)
    assert (result.answer, result.verdict) == (ANSWER, "verified")


def test_health_and_schema_need_no_token(serve, make_agent, client):
    url = serve(make_agent(), token="secret")
    assert client.get(f"{url}/health").json() == {"status": "ok"}
    schema = client.get(f"{url}/openapi.json").json()
    assert set(schema["paths"]) == {"/health", "/ask", "/ask/stream"}
    assert {"Result", "Event", "Failure"} <= set(schema["components"]["schemas"])
    assert "default-src 'self'" in client.get(url).headers["content-security-policy"]


def test_steps_are_sent_as_they_happen(serve, make_agent, client):
    stall = Stall()
    url, form = serve(make_agent(reflect=[stall])), {"question": QUESTION, "pictures": "true"}
    with client.stream("POST", f"{url}/ask/stream", files={"file": PICTURE}, data=form) as response:
        events = map(json.loads, response.iter_lines())
        assert [next(events)["data"]["node"] for _ in range(4)] == ["read", "locate", "crop_verify", "reason"]
        stall.released.set()
        rest = list(events)
    assert [event["event"] for event in rest] == ["step", "step", "picture", "result"]
    assert rest[-1]["data"]["answer"] == ANSWER


@pytest.mark.parametrize("route", ["/ask", "/ask/stream"])
def test_bad_input_is_one_line_and_4xx(route, serve, make_agent, ask):
    url = serve(make_agent(), upload_bytes=100_000) + route
    for fields, status, words in [
        ({"content": b""}, 422, "empty"),
        ({"content": PICTURE[:400]}, 422, "the file"),
        ({"content": b"<html>"}, 422, "the file"),
        ({"content": bytes(200_000)}, 413, "100,000 bytes"),
        ({"question": "why " * 300}, 413, "characters"),
        ({"question": ""}, 422, "question"),
        ({"page": "3"}, 422, "no page 3"),
        ({"page": "three"}, 422, "page"),
    ]:
        response = ask(url, **fields)
        assert (response.status_code, words in response.json()["error"]) == (status, True), response.text
    assert ask(url).status_code == 200


def test_a_path_is_never_opened(serve, make_agent, client, table_file):
    response = client.post(serve(make_agent()) + "/ask", data={"file": str(table_file), "question": QUESTION})
    assert (response.status_code, response.json()) == (422, {"error": "file: it must be an uploaded file"})


def test_an_upload_with_no_declared_length_is_bounded_too(serve, make_agent, client):
    url = serve(make_agent(), upload_bytes=1000)
    assert client.post(f"{url}/ask", content=iter([OPENING, bytes(50_000)]), headers=FORM).status_code == 413


def test_a_stalled_upload_gives_up_its_place(serve, make_agent):
    address = urlsplit(serve(make_agent(), upload_seconds=0.05))
    head = (
        f"POST /ask HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Type: {FORM['content-type']}\r\nContent-Length: 999"
    )
    with socket.create_connection((address.hostname, address.port), timeout=120) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode() + OPENING)
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_the_token_is_checked(serve, make_agent, ask):
    url = serve(make_agent(), token="secret") + "/ask"
    given = [
        {},
        {"authorization": "Bearer other"},
        {"authorization": b"Bearer \xe9"},
        {"authorization": "Bearer secret"},
    ]
    assert [ask(url, headers=headers).status_code for headers in given] == [401, 401, 401, 200]


def test_without_a_token_other_sites_are_refused(serve, make_agent, ask):
    url = serve(make_agent())
    given = [{"origin": "http://other.test"}, {"origin": "null"}, {"host": "other.test"}, {"origin": url}]
    assert [ask(f"{url}/ask", headers=headers).status_code for headers in given] == [403, 403, 403, 200]


def test_past_the_queue_it_refuses_without_waiting(serve, make_agent, ask, client):
    stall = Stall()
    url = serve(make_agent(reflect=[stall]), queue=1)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(ask, f"{url}/ask")
        stall.entered.wait(120)
        refused, health = ask(f"{url}/ask"), client.get(f"{url}/health")
        stall.released.set()
    assert (refused.status_code, refused.headers["retry-after"], health.status_code) == (429, "1", 200)
    assert first.result().status_code == ask(f"{url}/ask").status_code == 200


def test_a_failure_tells_no_internals_and_leaves_the_next_request_unharmed(serve, make_agent, ask):
    url = serve(make_agent(reflect=[KeyError("inner"), KeyError("inner"), ModelError("not cached"), SURE]), queue=1)
    crashed, streamed = ask(f"{url}/ask", headers={"connection": "close"}), ask(f"{url}/ask/stream")
    assert (crashed.status_code, json.loads(streamed.text.splitlines()[-1])["event"]) == (500, "error")
    assert "inner" not in crashed.text + streamed.text
    assert ask(f"{url}/ask").status_code == 503
    assert ask(f"{url}/ask").json()["answer"] == ANSWER


def test_a_client_that_leaves_frees_its_worker(serve, make_agent, ask, client):
    stall = Stall()
    url = serve(make_agent(reflect=[stall]), workers=1)
    with client.stream("POST", f"{url}/ask/stream", files={"file": PICTURE}, data={"question": QUESTION}):
        stall.entered.wait(120)
    stall.released.set()
    assert ask(f"{url}/ask").json()["answer"] == ANSWER


def test_sixteen_clients_of_the_command_each_get_their_own_answer(start_python, ask):
    pytest.importorskip("uvicorn")
    url = start_python("-m", "scripted_cli", "serve", "--port", 0, CELLSIGHT_TOKEN="").stderr.readline().split()[-1]
    assert url.startswith("http://127.0.0.1:")
    with ThreadPoolExecutor(16) as pool:
        responses = pool.map(lambda question: ask(f"{url}/ask", question=question), list(LOOKUPS) * 8)
        assert [response.json()["answer"] for response in responses] == list(LOOKUPS.values()) * 8
