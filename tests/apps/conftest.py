import socket
import threading

import pytest


@pytest.fixture
def serve():
    """Starts the service on a free loopback port, and gives its address."""
    uvicorn = pytest.importorskip("uvicorn")
    from cellsight.apps.service.app import create_app
    from cellsight.apps.service.gate import Limits

    running = []

    def start(agent, token=None, **limits):
        listener = socket.create_server(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(create_app(agent, Limits(**limits), token), log_level="critical"))
        running.append((server, threading.Thread(target=server.run, args=([listener],), daemon=True)))
        running[-1][1].start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join(60)
