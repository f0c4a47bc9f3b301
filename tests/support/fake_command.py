"""`hf-mrl` as a process of its own, with the fake analyser for every model."""

import sys

from fake_analyzer import fake_analyzer

import hf_mrl.inference.loading
from hf_mrl.cli import main

hf_mrl.inference.loading.load = lambda name, *, threads, **_: fake_analyzer(threads=threads)
sys.exit(main())
