"""`hf-mrl register-metrics`: let `evaluate` find our metric by its bare name."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Writes one small script into evaluate's module cache, under HF_HOME or HF_MODULES_CACHE."


def run(args: argparse.Namespace) -> None:
    from hf_mrl.evaluate_metric import register  # Importing evaluate takes seconds, which --help need not.

    print(f'evaluate.load("aligned_mset") now works from any folder, through {register()}', file=sys.stderr)
