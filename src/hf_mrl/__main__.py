"""`python -m hf_mrl` is the `hf-mrl` command."""

import sys

from hf_mrl.cli import main

sys.exit(main())
