"""`hf-mrl publish`."""

import argparse

from hf_mrl.checkpoints.locating import is_hub_id
from hf_mrl.checkpoints.uploads import open_repository
from hf_mrl.errors import HfMrlError
from hf_mrl.integrations.publishing import uploads


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--org", required=True, help="the Hub organisation or user that will own the repositories")
    add("--public", action="store_true", help="allow public repositories, and make new ones so")
    add("--dry-run", action="store_true", help="list what would be uploaded, and contact nothing")


def run(args: argparse.Namespace) -> None:
    if not is_hub_id(f"{args.org}/name"):
        raise HfMrlError(f"--org takes the name of an organisation or a user, not {args.org!r}")
    # Every card and every repository is checked before the first upload.
    planned = list(uploads(args.org))
    for upload in [] if args.dry_run else planned:
        open_repository(upload.repository, kind=upload.kind, public=args.public)
    for upload in planned:
        print(f"would upload {upload}" if args.dry_run else upload.send(public=args.public), flush=True)
