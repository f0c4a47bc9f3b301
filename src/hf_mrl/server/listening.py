"""The socket, and the server's life from its first request to its last."""

import gc
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from hf_mrl.errors import HfMrlError

# While a long request computes, this is how long a short one waits each time that it wants the interpreter.
_SWITCH_SECONDS = 0.001


def serve(app: ASGIApp, host: str, port: int) -> None:
    """Answer requests until SIGTERM or Ctrl-C, and then finish those that were accepted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise HfMrlError(f"cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    # The access log would hold the query of a GET, and so its text.
    config = uvicorn.Config(app, access_log=False, log_level="warning", proxy_headers=False, ws="none")
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has finished, which would turn a clean stop into a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    name = f"[{host}]" if ":" in host else host
    print(f"hf-mrl: serving on http://{name}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    server.run([listener])
