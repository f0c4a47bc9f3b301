"""The plain install, from a wheel and from a git URL: its size, and each model's first result.

python benchmarks/install.py [--source wheel git] [--model FOLDER ...]

Each source gets a new environment outside the checkout. The git URL is the checkout's last commit. Every run
is a new process with no home, cache or temporary folder that it could write to. This needs Linux.
"""

import argparse
import json
import os
import subprocess
import venv
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

ROOT = Path(__file__).resolve().parents[1]
TEXTS = {"he": "הילדים שיחקו בביתם.", "ar": "ذهب الولد إلى مدرسته.", "tr": "Çocuklar bahçede oynadı."}
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
# Nothing can be made inside a device, even by root.
HOMELESS = dict.fromkeys(("HOME", "TMPDIR"), f"{os.devnull}/none")


def run(*command: object, folder: Path) -> str:
    return subprocess.check_output(list(map(str, command)), cwd=folder, env=ENVIRONMENT, text=True)


def install(source: str, folder: Path) -> Path:
    """Gives the environment's folder of programs."""
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env/bin"
    requirement = f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', folder=ROOT).strip()}"
    if source == "wheel":
        run(programs / "pip", "wheel", "-q", "--no-deps", ROOT, folder=folder)
        [wheel] = folder.glob("*.whl")
        requirement = str(wheel)
        print(f"the wheel has {wheel.stat().st_size / 1e6:.1f} MB")
    run(programs / "pip", "install", "-q", requirement, folder=folder)
    packages = {
        each["name"] for each in json.loads(run(programs / "pip", "list", "--format=json", folder=folder))
    }
    if "torch" in packages:
        raise SystemExit("the plain install has torch")
    size = int(run("du", "-s", "--block-size=1", "env", folder=folder).split()[0])
    print(f"from {source}: {len(packages)} packages, pip among them, take {size / 1e6:.0f} MB on disk")
    return programs


def first_result(programs: Path, model: str, text: str) -> tuple[float, float, float]:
    """A whole command's seconds, its CPU seconds and its peak megabytes."""
    command, start = [programs / "hf-mrl", "analyze", "--model", model], perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=programs, env=HOMELESS, **pipes) as process:
        process.stdin.write(text.encode())
        process.stdin.close()
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status or b"\n1" not in output:
        raise SystemExit(f"{model} gave no result")
    return perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", nargs="+", choices=("wheel", "git"), default=["wheel", "git"])
    parser.add_argument(
        "--model", nargs="+", type=Path, default=[], help="folders, besides the shipped models"
    )
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    for source in args.source:
        with TemporaryDirectory() as folder:
            programs = install(source, Path(folder))
            models = run(programs / "hf-mrl", "models", "--json", folder=programs).splitlines()
            languages = {each["name"]: each["language"] for each in map(json.loads, models)}
            for path in map(Path.resolve, args.model):
                languages[str(path)] = json.loads((path / "processor_config.json").read_bytes())["language"]
            print("| Model | Very first, s | Median, s | CPU s | Peak MB |\n|---|---|---|---|---|")
            for model, language in languages.items():
                rounds = [first_result(programs, model, TEXTS[language]) for _ in range(args.rounds)]
                seconds, cpu, peak = map(median, zip(*rounds, strict=True))
                print(
                    f"| `{model}` | {rounds[0][0]:.2f} | {seconds:.2f} | {cpu:.2f} | {peak:.0f} |", flush=True
                )


if __name__ == "__main__":
    main()
