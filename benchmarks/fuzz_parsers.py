"""Feed each parser damaged files, and fail on any error that is not hf_mrl's own.

What a parser accepts is also used: its paths are listed, it is written and read back, and it is scored.
"""

import argparse
import gzip
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from hf_mrl import HfMrlError, read_conllu, write_conllu
from hf_mrl.formats.mentions import read_bmes
from hf_mrl.lattices import read_lattices, read_lexicon, write_lattices
from hf_mrl.scoring import entity_score
from hf_mrl.scoring.files import read_scored_file
from hf_mrl.scoring.report import describe_errors, score_file

# A space stands for a tab, and ~ for a space.
CONLLU = """#~newdoc~id~=~a
#~sent_id~=~1
#~text~=~בבית~ישן.
1-3 בבית _ _ _ _ _ _ _ _
1 ב ב ADP _ _ 3 case _ _
2 ה_ ה DET _ PronType=Art 3 det _ _
3 בית בית NOUN NN Gender=Masc|Number=Sing 4 obl 4:obl NER=S-LOC
3.1 הוא הוא PRON _ _ _ _ 4:nsubj _
4 ישן ישן VERB _ _ 0 root 0:root SpaceAfter=No
5 . . PUNCT _ _ 4 punct _ SpacesAfter=\\n\\n

#~newpar
#~meta~=~{"a":~1}
1 10~000 _ NUM _ _ _ _ _ SpacesBefore=\\s
"""
CONLLUL = """#~sent_id~=~1
#~text~=~בצל~ev
0-3 בצל _
0 2 ב ב ADP _ _ _ _
2 1 ה ה DET _ _ _ _
1 3 צל צל NOUN _ Gender=Masc goldId=2 _
0 3 בצל בצל NOUN _ _ _ _
3 4 ev ev NOUN _ Case=Nom _ _
3 4 ev _ ADJ _ _ _ _

0-1 :
0 1   PUNCT _ _ Vform= _
"""
SPMRL = """0 1 ב ב PREPOSITION PREPOSITION _ 1
1 2 ה ה DEF DEF _ 1
2 3 צל צל NN NN gen=M|num=S 1
3 4 . _ yyDOT yyDOT _ 2

0 2 שלו שלו JJ JJ _ 1
0 1 של של POS POS _ 1
1 2 הוא הוא S_PRN S_PRN per=3 1
"""
TOKENS = "בצל\n.\n\nשלו\n"
LEXICON = """0 1 ev ev NOUN _ Case=Nom _
0-2 evli _ _ _ _ _ _ _ _
0 1 ev ev NOUN Case=Nom _
1 2 li li ADP _ _
0 1 el el NOUN _ _ _ _
"""
BMES = "ל~O\nתל~B-GPE\nאביב~E-GPE\n\nו~ה~60~O^O^O\nלדן~O^S-PER\n"
PIECES = [
    *"\t\t\n\n\r #-._|=^:0123456789\x00\x1c\x85\xa0\u2028\ufeff\u0663\u00b2\u0130\\",
    *[
        "",
        "\n\n",
        "-1",
        "0-0",
        "1-2",
        "1-999999999",
        "1.1",
        "9" * 5000,
        "SpacesAfter=",
        "# text = ",
        "[" * 2000,
    ],
]


def read_back(read: Callable[[Path], Iterable[Any]], path: Path) -> list[Any]:
    try:
        return list(read(path))
    except HfMrlError as error:
        raise AssertionError("a file that hf_mrl wrote was refused") from error


def use_conllu(path: Path) -> None:
    copy = path.with_name("copy")
    write_conllu(documents := read_conllu(path, labels=["NER"]), copy)
    assert [len(d.words) for d in read_back(read_conllu, copy)] == [len(d.words) for d in documents]
    use_scorer(path)


def use_lattices(path: Path, tokens: Path | None = None) -> None:
    lattices = list(read_lattices(path, tokens=tokens))
    counts = [[len(paths) for paths in lattice.paths()] for lattice in lattices]
    write_lattices(lattices, copy := path.with_name("copy"), format="conllul")
    assert [list(map(len, lattice.paths())) for lattice in read_back(read_lattices, copy)] == counts
    write_lattices(lattices, copy, format="spmrl")
    if all(count == 1 for sentence in counts for count in sentence):
        use_scorer(path)


def use_tokens(path: Path) -> None:
    lattices = path.with_name("lattices")
    lattices.write_text(spelt_out(SPMRL), encoding="utf-8")
    use_lattices(lattices, path)


def use_lexicon(path: Path) -> None:
    assert all(entry.paths() for entry in read_lexicon(path))


def use_bmes(path: Path) -> None:
    sentences = [sentence.items for sentence in read_bmes(path)]
    assert entity_score(sentences, sentences).f1 in (0, 1)
    use_scorer(path)


def use_scorer(path: Path) -> None:
    file = read_scored_file(path)
    assert all(0 <= score.f1 <= 1 for score in score_file(file, file).values())
    describe_errors(file, file, examples=1)


PARSERS: dict[str, tuple[str, Callable[[Path], None]]] = {
    "conllu": (CONLLU, use_conllu),
    "conllul": (CONLLUL, use_lattices),
    "spmrl": (SPMRL, use_lattices),
    "tokens": (TOKENS, use_tokens),
    "lexicon": (LEXICON, use_lexicon),
    "bmes": (BMES, use_bmes),
}


def spelt_out(sample: str) -> str:
    return sample.replace(" ", "\t").replace("~", " ")


def damage_text(text: str, random: Random) -> str:
    rows = [line.split("\t") for line in text.split("\n")]
    row, other = random.choice(rows), random.choice(rows)
    column = random.randrange(len(row))
    match random.randrange(7):
        case 0:
            rows.remove(row)
        case 1:
            rows.insert(random.randrange(len(rows)), row)
        case 2:
            del row[column]
        case 3:
            row[column] = random.choice(other)
        case 4:
            row[column] = random.choice(PIECES)
        case 5:
            row[column] = str(random.randrange(6))
        case _:
            cut = random.randint(0, len(row[column]))
            row[column] = row[column][:cut] + random.choice(PIECES) + row[column][cut + random.randrange(2) :]
    return "\n".join(map("\t".join, rows))


def damaged_file(sample: str, folder: Path, random: Random) -> Path:
    text = spelt_out(sample)
    for _ in range(random.choice([1, 1, 2, 3, 8])):
        text = damage_text(text, random)
    compressed = random.random() < 0.05
    data = gzip.compress(text.encode(), mtime=0) if compressed else text.encode()
    if random.random() < 0.1:
        cut = random.randint(0, len(data))
        data = data[:cut] + random.choice([b"", random.randbytes(1) + data[cut + 1 :]])
    path = folder / ("input.gz" if compressed else "input")
    path.write_bytes(data)
    return path


def fuzz(name: str, *, seconds: float, inputs: float, seed: int) -> bool:
    sample, use = PARSERS[name]
    random, started, processor = Random(seed), time.monotonic(), time.process_time()
    counts = {"accepted": 0, "refused": 0, "crashed": 0}
    with TemporaryDirectory() as folder:
        while (
            time.monotonic() - started < seconds and sum(counts.values()) < inputs and counts["crashed"] < 5
        ):
            path = damaged_file(sample, Path(folder), random)
            try:
                use(path)
                counts["accepted"] += 1
            except HfMrlError:
                counts["refused"] += 1
            except Exception:
                counts["crashed"] += 1
                print(f"{name}: {path.read_bytes()!r}\n{traceback.format_exc()}", file=sys.stderr)
    spent = f"{time.monotonic() - started:.0f} s wall, {time.process_time() - processor:.0f} s CPU"
    print(f"{name}: {sum(counts.values())} inputs in {spent}: {counts}")
    return not counts["crashed"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parser", action="append", choices=PARSERS, help="default: each in turn")
    parser.add_argument("--seconds", type=float, default=600, help="for each parser (default: 600)")
    parser.add_argument("--inputs", type=float, default=float("inf"), help="stop after this many instead")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    passed = [
        fuzz(n, seconds=args.seconds, inputs=args.inputs, seed=args.seed) for n in args.parser or PARSERS
    ]
    sys.exit(not all(passed))
