"""`hf-mrl serve`: load the models once, and answer over HTTP."""

import argparse
import os
from ipaddress import ip_address
from pathlib import Path

from hf_mrl.cli.options import positive_int
from hf_mrl.errors import HfMrlError, MissingExtra, install_command
from hf_mrl.inference.drafts import available_cores

TOKEN_VARIABLE = "HF_MRL_TOKEN"
_MOST_DEFAULT_WORKERS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, nargs="+", action="extend", help="shipped names, folders or Hub ids")
    add("--host", default="127.0.0.1", help=f"default: 127.0.0.1; any other needs ${TOKEN_VARIABLE}")
    add("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    add("--no-token", action="store_true", help="let anyone who can reach the address use the server")
    add("--dictionary", metavar="FILE", help="CSV or TSV with the columns form, lemma and, optionally, upos")
    add("--threads", type=positive_int, metavar="N", help="the most cores to use (default: all)")
    add(
        "--workers",
        type=int,
        choices=range(257),
        metavar="N",
        help="processes for batches, or 0 (default: one a core, up to 4)",
    )
    add("--device", default="cpu", help="cpu (default), or a torch device such as cuda")
    add("--max-body", type=positive_int, metavar="BYTES", help="the largest request (default: 1000000)")
    add("--max-texts", type=positive_int, metavar="N", help="the most texts in a request (default: 1000)")
    add("--max-queue", type=positive_int, metavar="N", help="the most short requests in hand (default: 256)")


def run(args: argparse.Namespace) -> None:
    token, sources = _token(args), _sources_by_name(args.model)
    try:
        from hf_mrl.server.app import create_app
        from hf_mrl.server.catalogue import Catalogue
        from hf_mrl.server.gate import Limits
        from hf_mrl.server.listening import serve
        from hf_mrl.server.workers import started_workers
    except ModuleNotFoundError as error:
        raise MissingExtra(f"serve needs {error.name}: run {install_command('server')}") from None
    from hf_mrl.inference.loading import load

    options = {"dictionary": args.dictionary, "threads": args.threads, "device": args.device}
    catalogue = Catalogue({name: load(source, **options) for name, source in sources.items()})
    chosen = {name: value for name in ("body", "texts", "queue") if (value := getattr(args, f"max_{name}"))}
    with started_workers(catalogue, _worker_count(args)) as workers:
        app = create_app(catalogue, token=token, limits=Limits(**chosen), workers=workers)
        serve(app, args.host, args.port)


def _worker_count(args: argparse.Namespace) -> int:
    """Each holds a copy of every model, so by default there are few, and none for one core or a GPU."""
    if args.workers is not None:
        return args.workers
    cores = args.threads or available_cores()
    return min(cores, _MOST_DEFAULT_WORKERS) if cores > 1 and args.device == "cpu" else 0


def _token(args: argparse.Namespace) -> str | None:
    """It is no option, since any user of the machine can read a command line."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token and args.no_token:
        raise HfMrlError(f"--no-token contradicts {TOKEN_VARIABLE}, which is set; leave one of them out")
    if not (token.isascii() and token.isprintable()):
        raise HfMrlError(f"{TOKEN_VARIABLE} must be printable ASCII, or clients cannot send it")
    if not (token or args.no_token or _is_loopback(args.host)):
        raise HfMrlError(
            f"other machines may reach --host {args.host!r}; set {TOKEN_VARIABLE} to a secret that "
            "clients must send, or pass --no-token to let anyone in"
        )
    return token or None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _sources_by_name(models: list[str]) -> dict[str, str]:
    """A folder or a Hub id goes by its last part, so that no path is shown or accepted."""
    sources: dict[str, str] = {}
    for source in models:
        name = Path(os.path.abspath(source)).name  # noqa: PTH100  A link keeps its own name.
        if sources.setdefault(name, source) != source:
            raise HfMrlError(f"{sources[name]} and {source} would both be called {name}; rename a folder")
    return sources
