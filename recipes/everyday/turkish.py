"""Everyday Turkish for training, in the scheme of BOUN or of IMST.

python -m recipes.everyday.turkish sentences DATA SCHEME OUT.conllu.xz   model-labelled sentences
python -m recipes.everyday.turkish mend DATA SCHEME IN OUT               CoNLL-U, less its slips
python -m recipes.everyday.turkish lemmas DATA SCHEME OUT.tsv            Zemberek's lemmas and their tags

Nothing that is made for "boun" reads IMST, whose licence is non-commercial.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from recipes.everyday.turkish_frames import FRAME_LEMMAS, FRAMES, Filler
from recipes.everyday.turkish_grammar import Inflection, inflect
from recipes.everyday.turkish_lexicon import Lexicon
from recipes.everyday.turkish_mending import Mender
from recipes.everyday.turkish_sentences import from_frame, generate
from recipes.everyday.turkish_treebank import TRAIN_FILES, Sentence, Usage, opened, read
from recipes.everyday.turkish_vocabulary import Vocabulary

TOKENS = 300_000
HELD_OUT_WORDS = 2_000


def _write(sentences: Iterable[Sentence], path: Path) -> None:
    with opened(path, "w") as file:
        file.writelines(sentence.conllu() for sentence in sentences)


def _sources(data: Path, scheme: str, for_benchmark: bool = False) -> tuple[Vocabulary, list[Sentence]]:
    lexicon = Lexicon(data)
    treebank = list(read(data / TRAIN_FILES[scheme]))
    if scheme == "boun":
        treebank = list(map(Mender(scheme, lexicon).mend, treebank))
    return Vocabulary(lexicon, Usage(treebank), FRAME_LEMMAS, for_benchmark), treebank


def _person(wanted: Inflection) -> str | None:
    return wanted.person[:1] or wanted.possessor[:1].strip("3") or None


def held_out(data: Path, scheme: str) -> Iterator[tuple[str, str, str, str | None]]:
    """Yield a text, one of its tokens, its lemma and its person, for lemmas that `sentences` never inflects.

    The person is a predicate's own, or else a first or second possessor's. It is None where the word does not
    show it, as evini is "your house" and "his house".
    """
    vocabulary, _ = _sources(data, scheme, for_benchmark=True)
    chance = random.Random(0)
    filler, left = Filler(scheme, vocabulary, chance), HELD_OUT_WORDS
    while left:
        filled = filler.fill(chance.choice(FRAMES))
        sentence = from_frame(filled, capital=True, in_ascii=False)
        made = [(token, one.source) for token, one in zip(sentence.tokens, filled, strict=True) if one.source]
        made = [(token, source) for token, source in made if vocabulary.offers(source[0])]
        if made:
            token, (stem, wanted) = chance.choice(made)
            readings = vocabulary.lexicon.readings("".join(inflect(stem, wanted)))
            persons = {_person(other) for rival, other in readings if rival.lemma == stem.lemma}
            left -= 1
            yield (
                sentence.comments[0].removeprefix("# text = "),
                token.row[1],
                stem.lemma,
                _person(wanted) if len(persons) == 1 else None,
            )


def write_sentences(data: Path, scheme: str, output: Path) -> None:
    """Write the generated sentences to `output`."""
    _write(generate(scheme, *_sources(data, scheme), TOKENS), output)


def write_mended(data: Path, scheme: str, source: Path, output: Path) -> None:
    """Mend a treebank's CoNLL-U file, or each of a teacher's in a folder, whose XPOS is then left out."""
    mender = Mender(scheme, Lexicon(data))
    if not source.is_dir():
        _write(map(mender.mend, read(source)), output)
        return
    output.mkdir(parents=True, exist_ok=True)
    for path in sorted(source.glob("*.conllu*")):
        _write((_without_xpos(mender.mend(each)) for each in read(path)), output / path.name)


def _without_xpos(sentence: Sentence) -> Sentence:
    """It follows from the other tags, so the treebank and the generated sentences teach it well enough."""
    for row in (row for token in sentence.tokens for row in token.rows):
        row[4] = "_"
    return sentence


def write_lemmas(data: Path, scheme: str, output: Path) -> None:
    """Write each lemma of Zemberek that `scheme` would give a word, a tab, and its tag."""
    vocabulary, _ = _sources(data, scheme)
    output.write_text("".join(f"{lemma}\t{upos}\n" for lemma, upos in vocabulary.lemmas()), "utf-8")


def main() -> None:
    """Run the command that the arguments name."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    for name, run in (("sentences", write_sentences), ("mend", write_mended), ("lemmas", write_lemmas)):
        command = commands.add_parser(name, help=run.__doc__)
        command.set_defaults(run=run)
        command.add_argument("data", type=Path)
        command.add_argument("scheme", choices=TRAIN_FILES)
        for path in ("source", "output") if name == "mend" else ("output",):
            command.add_argument(path, type=Path)
    arguments = vars(parser.parse_args())
    if "source" in arguments and arguments["source"].resolve() == arguments["output"].resolve():
        parser.error("the output would overwrite the source")
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
