"""An environment that has what `pip install .` brings and nothing else, made of links into this one."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import distribution

from packaging.requirements import Requirement
from support.lattice_samples import ROOT


def plain_site(tmp_path_factory):
    site = tmp_path_factory.getbasetemp() / "plain-site"
    if not site.exists():
        site.mkdir()
        (site / "hf_mrl").symlink_to(ROOT / "src/hf_mrl")
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        _link(project["dependencies"], site)
    return site


def _link(requirements, site, extras=()):
    for each in map(Requirement, requirements):
        if each.marker is None or any(each.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            found = distribution(each.name)
            for name in {path.parts[0] for path in found.files} - {".."}:
                if not (site / name).is_symlink():
                    (site / name).symlink_to(found.locate_file(name))
            _link(found.requires or (), site, each.extras)


def run_plain(site, *arguments, cwd, status=0, input="", **variables):
    """Python without its own site-packages. Its home and its temporary folder are `cwd`."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "HF_"))}
    env |= variables | {"PYTHONPATH": str(site), "HOME": str(cwd), "TMPDIR": str(cwd)}
    command = [sys.executable, "-S", *map(str, arguments)]
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8", input=input)
    assert done.returncode == status, done.stderr[-3000:]
    return done
