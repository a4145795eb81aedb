"""`cellsight serve`."""

import os
import socket
from argparse import Namespace

from cellsight.apps.commands.options import agent_maker, needing_extra
from cellsight.apps.terminal import note
from cellsight.tables.errors import InputError

TOKEN_VARIABLE = "CELLSIGHT_TOKEN"  # not an option, which other users could read in the list of processes


def run(arguments: Namespace) -> None:
    with needing_extra("serve"):
        import uvicorn

        from cellsight.apps.service.app import create_app
        from cellsight.apps.service.gate import Limits, is_loopback

    host, token = arguments.host, os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if not token and not is_loopback(host):
        raise InputError(f"{host!r} is not a loopback address: set {TOKEN_VARIABLE} to a secret that clients must send")
    limits = Limits(arguments.max_upload_mb * 1_000_000, workers=arguments.workers, queue=arguments.queue)
    app = create_app(agent_maker(arguments)(), limits, token)
    with _listen(host, arguments.port) as listener:
        note(f"serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on port {port} of {host}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # each step goes out as it happens
    return listener
