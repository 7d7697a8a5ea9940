"""Starting the service."""

import socket
from collections.abc import Collection, Mapping
from urllib.parse import urlsplit

import uvicorn

from graphval.base.credentials import Credentials
from graphval.base.errors import InputError
from graphval.base.progress import log, show_on
from graphval.network.task import Task
from graphval.web import tokens
from graphval.web.app import make_app
from graphval.web.guard import LOOPBACK
from graphval.web.service import Service

PORT = 8470


def serve(
    tasks: Mapping[str, Task],
    credentials: Credentials,
    host: str = "127.0.0.1",
    port: int = PORT,
    public_url: str | None = None,
    trusted: Collection[str] = (),
) -> None:
    """Answer requests until Ctrl-C. The first start makes an owner's token, and prints the link that uses it."""
    public = urlsplit(public_url or "")
    if public_url and (public.scheme not in ("http", "https") or not public.hostname or public.path.strip("/")):
        raise InputError("--public-url is the address that people will type, with no path: https://review.example.org")
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a small answer would wait 40 ms to be sent
    local = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    origin = f"{public.scheme}://{public.netloc}" if public_url else None
    address = origin or f"http://{local}:{listening.getsockname()[1]}"
    if host not in LOOPBACK and public.scheme != "https":
        log.warning("Warning: other machines may reach this service, and tokens travel in clear. Put it behind TLS.")
    print(f"Serving {', '.join(tasks)} at {address}. Ctrl-C stops it.", flush=True)
    if tokens.everyone():
        print("For a link that signs someone in: graphval token add NAME --role reviewer", flush=True)
    else:
        print(
            "Open this owner's link, which is shown only "
            f"once:\n{address}/sign-in?token={tokens.add('owner', 'owner')}",
            flush=True,
        )
    show_on(None)
    app = make_app(Service(tasks, credentials, trusted), [host, *filter(None, [public.hostname])], origin)
    # The access log would hold the tokens of links.
    uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)).run([listening])
