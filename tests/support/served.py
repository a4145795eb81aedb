"""A mock of an OpenAI-compatible server on loopback, whose model follows a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pictures import MARGIN, ROW_HEIGHT, draw_table

from cellsight.nodes.vision.instructions import EXPLANATIONS, PLAIN_ANSWER, POOLS
from cellsight.tables.box import Box

HANG = object()
OPENINGS = {
    **{pool[0]: task for task, pool in POOLS.items()},
    **{text[:45]: task for task, text in EXPLANATIONS.items()},
    PLAIN_ANSWER: "plain",
    "Write one question": "questions",
    "Write a program that looks right": "mislead",
}


def cell_box(row, col, shift=0):
    """Of a cell of `draw_table`, moved by some pixels."""
    x, y = MARGIN + 150 * col + shift, MARGIN + ROW_HEIGHT * row + shift
    return Box.from_pixels((x, y, x + 150, y + ROW_HEIGHT), draw_table().size)


def boxed(row, col, shift=8):
    return "Reason: it is there\n[cell] ({},{})({},{})".format(*cell_box(row, col, shift))


def completion(content, finish_reason="stop", **message):
    return 200, {"choices": [{"message": {"content": content} | message, "finish_reason": finish_reason}]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(*self.server.listings.get(self.path, (404, {})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = body["messages"][0]["content"][1]["text"]
        task = next(task for opening, task in OPENINGS.items() if prompt.startswith(opening))
        script = self.server.scripts[task]
        entry = script[min(self.server.tasks.count(task), len(script) - 1)]
        self.server.requests.append({"task": task, "prompt": prompt, "key": self.headers["Authorization"]} | body)
        if entry is HANG:
            self.server.closing.wait()
        else:
            self.send(*(completion(entry) if isinstance(entry, str) else entry))

    def send(self, status, content):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """Each task's script gives its replies in turn, and the last repeats. By default it finds the price of pears."""

    def __init__(self, listings=None, **scripts):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.listings, self.requests, self.closing = listings or {}, [], threading.Event()
        self.scripts = {
            "locate": [boxed(2, 1)],
            "crop_verify": ["1: 27\nyes"],
            "reason": ["Steps: #1\nProgram: at(r2, c1)"],
            "direct": ["Program: 27"],
            "plain": ["27."],
            "reflect": ["correct: 27"],
            "correct": ["Program: at(r2, c1)"],
        } | scripts
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def tasks(self):
        return [request["task"] for request in self.requests]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
