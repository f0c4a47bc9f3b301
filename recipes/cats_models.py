"""What each model of cats.py learns from, and under which licences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

BY, BY_SA, BY_NC_SA = "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-SA-4.0"
# A company may use what learned from these, and a list of their words may ship.
OPEN = {"Apache-2.0", "CC0-1.0", "MIT", "public domain", BY, BY_SA, "CC-BY-SA-3.0"}
# A lexicon under one of these may suggest forms and correct a teacher, but no list of its words ships.
COPYLEFT = {"AGPL-3.0", "GPL-3.0"}


@dataclass(frozen=True)
class Source:
    """`files` is a pattern in the data folder. In a corpus's, `{}` stands for train, dev or test."""

    name: str
    licence: str
    files: str = ""

    @property
    def is_treebank(self) -> bool:
        return self.files.endswith(".conllu")


@dataclass(frozen=True)
class Corpus:
    """A treebank or a corpus of entities, as one model uses it.

    Args:
        scheme: the name that the model gives its annotation.
        weights: how often an epoch draws each sentence, for the teacher and the student. 0 leaves it out,
            and for the teacher a share under 1 takes a fixed sample.
        mended: the scheme in which `recipes.everyday` corrects it first, if it does.
        categories: new names for its entity categories. One that is not listed is then dropped.
        has_dev: whether its dev set is scored during training.
    """

    source: Source
    scheme: str
    weights: tuple[float, float] = (1, 1)
    mended: str | None = None
    categories: Mapping[str, str] = field(default_factory=dict)
    has_dev: bool = True


@dataclass(frozen=True)
class Model:
    """A model to build.

    Args:
        module: that of `recipes.everyday`, and `style` the scheme in which it writes and mends.
        corpora: the first names the model's scheme.
        texts: what the teacher labels. Of a treebank, that is the text of its training file.
        labelled_in: the scheme in which it labels them, and `labelled_tokens` how much of them.
        lexicons: those that `module` reads. `lists_lemmas` says that their lemmas ship.
        analysers: the lexicons that the teacher reads.
        sentence_tokens: about how long a sentence is, which turns a batch's tokens into sentences.
        epochs: those of the teacher and of the student.
        second_round: the student's further epochs, at a low rate and on text that it has labelled itself.
        base: the model that the student starts from, if any.
    """

    language: str
    licence: str
    module: str
    style: str
    corpora: Sequence[Corpus]
    texts: Sequence[Source]
    labelled_in: str
    labelled_tokens: int
    lexicons: Sequence[Source]
    analysers: Sequence[Source]
    sentence_tokens: int
    epochs: tuple[float, float]
    second_round: float = 0
    lists_lemmas: bool = False
    base: str | None = None

    def sources(self) -> Iterator[tuple[Source, str]]:
        """Each source, and what it is used for."""
        yield ENCODER, "the teacher's encoder"
        for corpus in self.corpora:
            yield corpus.source, "training" if corpus.weights[1] else "training the teacher"
        yield from ((each, "text that the teacher labelled") for each in self.texts)
        yield from ((each, "an input of the teacher") for each in self.analysers)
        for each in self.lexicons:
            ships = self.lists_lemmas and each.licence in OPEN
            yield each, "forms to train on, and a list of lemmas" if ships else "forms to train on"
        if self.base:
            yield from ((each, f"{use}, for {self.base}") for each, use in MODELS[self.base].sources())

    def check_licences(self) -> None:
        """A model that companies may use learns from nothing that they may not."""
        lexicons = (*self.lexicons, *self.analysers)
        for source, _ in self.sources() if self.licence in OPEN else ():
            if source.licence not in (OPEN | COPYLEFT if source in lexicons else OPEN):
                raise SystemExit(f"a model under {self.licence} cannot use {source.name} ({source.licence})")


def _treebank(name: str, licence: str = BY_SA, folder: str = "ud-later") -> Source:
    return Source(f"UD {name}", licence, f"{folder}/UD_{name}/*-{{}}*.conllu")


ENCODER = Source("FacebookAI/xlm-roberta-base", "MIT")
HSPELL, ARRAMOOZ = Source("Hspell", "AGPL-3.0"), Source("Arramooz", "GPL-3.0")
ZEMBEREK, CAMEL = Source("Zemberek's lexicon", "Apache-2.0"), Source("CAMeL Morph", BY)
UDLEX = {
    language: Source(
        f"UDLexicons, from Apertium's {name}", "GPL-3.0", f"lexicons/UDLex_{name}-{kind}.conllul.bz2"
    )
    for language, name, kind in (
        ("he", "Hebrew", "Apertium"),
        ("ar", "Arabic", "Apertium-E"),
        ("tr", "Turkish", "ApertiumMA"),
    )
}

HTB, IMST = (_treebank(name, BY_NC_SA, "ud-2.5") for name in ("Hebrew-HTB", "Turkish-IMST"))
WIKI, KNESSET = _treebank("Hebrew-IAHLTwiki"), _treebank("Hebrew-IAHLTknesset")
PADT, BOUN = _treebank("Arabic-PADT", "CC-BY-NC-SA-3.0"), _treebank("Turkish-BOUN")
SMALL_TURKISH = [_treebank(f"Turkish-{name}") for name in ("Kenet", "Tourism", "Atis", "FrameNet")]
NEMO = Source("NEMO", BY_NC_SA, "nemo/ud/morph_gold_{}.bmes")
KNESSET_NAMES = Source("The entities of IAHLTknesset", BY, "entities/hebrew-knesset/{}.jsonl")
AQMAR = Source("AQMAR", "CC-BY-SA-3.0", "entities/arabic-aqmar/{}.bio")
WIKINER = Source("Turkish WikiNER", BY_SA, "entities/turkish-wikiner/{}.bio")

# HeQ and XQuAD are left out, because the retrieval benchmark is made from them.
HEBREW_TEXTS = [
    Source("Hebrew Wikipedia, from ParaShoot", BY_SA, "text/he/para*_wikipedia.*"),
    Source("The SVLM Hebrew Wikipedia corpus", "CC-BY-SA-3.0", "text/he/svlm_*"),
    Source("The Hebrew architecture corpus", BY, "text/he/architecture_*"),
    Source("Knesset protocols", "public domain", "text/he/knesset_*"),
]
ARABIC_TEXTS = [Source("Arabic Wikipedia", BY_SA, "text/ar/wikipedia_*")]
TURKISH_TEXTS = [
    Source("Turkish reviews of vitamins and supplements", BY_SA, "text/tr/product_reviews.*"),
    Source("Common Voice's SETimes sentences", "CC0-1.0", "text/tr/setimes_*"),
    Source("Dive into Deep Learning, in Turkish", BY_SA, "text/tr/d2l_*"),
    *SMALL_TURKISH,
    Source("Turkish Wikipedia, from EXAMS and WikiNER", BY_SA, "text/tr/*_wikipedia.*"),
]

IAHLT, HTB_SCHEME = "UD Hebrew-IAHLT", "UD 2.5 Hebrew-HTB"
BOUN_SCHEME, IMST_SCHEME, PADT_SCHEME = "UD 2.16 Turkish-BOUN", "UD 2.5 Turkish-IMST", "UD 2.15 Arabic-PADT"
# Hebrew has few open entity labels, and a multilingual teacher can learn the same categories from Turkish.
AS_IAHLT = {name: name for name in ("ORG", "GPE", "LOC", "FAC")} | {
    "PERSON": "PER",
    "DATE": "TIMEX",
    "TIME": "TIMEX",
    "TITLE": "TTL",
    "EVENT": "EVE",
    "WORK_OF_ART": "WOA",
    "PRODUCT": "DUC",
    "LANGUAGE": "ANG",
}
_TURKISH_NAMES = Corpus(WIKINER, "WikiNER", (0.15, 0.5))
_HEBREW_OPEN = Model(
    language="he",
    licence=BY_SA,
    module="hebrew",
    style="iahlt",
    corpora=[
        Corpus(WIKI, IAHLT, (1, 2), mended="iahlt"),
        Corpus(KNESSET, IAHLT, (1, 2), mended="iahlt"),
        Corpus(KNESSET_NAMES, "Knesset", has_dev=False),
        Corpus(WIKINER, "WikiNER", (0.12, 0), categories=AS_IAHLT, has_dev=False),
    ],
    texts=HEBREW_TEXTS,
    labelled_in=IAHLT,
    labelled_tokens=900_000,
    lexicons=[HSPELL],
    analysers=[HSPELL, UDLEX["he"]],
    sentence_tokens=18,
    epochs=(12, 5.5),
)
_TURKISH_OPEN = Model(
    language="tr",
    licence=BY_SA,
    module="turkish",
    style="boun",
    corpora=[Corpus(BOUN, BOUN_SCHEME, (1, 2), mended="boun"), _TURKISH_NAMES],
    texts=TURKISH_TEXTS,
    labelled_in=BOUN_SCHEME,
    labelled_tokens=600_000,
    lexicons=[ZEMBEREK],
    analysers=[UDLEX["tr"]],
    sentence_tokens=11,
    epochs=(10, 5.5),
    lists_lemmas=True,
)
MODELS = {
    "cats-hebrew-open": _HEBREW_OPEN,
    "cats-turkish-open": _TURKISH_OPEN,
    "cats-hebrew": replace(
        _HEBREW_OPEN,
        licence=BY_NC_SA,
        style="htb",
        base="cats-hebrew-open",
        corpora=[Corpus(HTB, HTB_SCHEME, (1, 2.5)), Corpus(NEMO, "NEMO")],
        labelled_tokens=600_000,
        epochs=(12, 4),
        texts=[WIKI, KNESSET, *HEBREW_TEXTS],
        labelled_in=HTB_SCHEME,
    ),
    "cats-turkish": replace(
        _TURKISH_OPEN,
        licence=BY_NC_SA,
        style="imst",
        base="cats-turkish-open",
        corpora=[
            Corpus(IMST, IMST_SCHEME, (2, 3)),
            Corpus(BOUN, BOUN_SCHEME, (0.4, 0), has_dev=False),
            _TURKISH_NAMES,
        ],
        labelled_tokens=250_000,
        epochs=(8, 3),
        texts=[BOUN, *TURKISH_TEXTS],
        labelled_in=IMST_SCHEME,
    ),
    "cats-arabic": Model(
        language="ar",
        licence="CC-BY-NC-SA-3.0",
        module="arabic",
        style="everyday",
        corpora=[
            Corpus(PADT, PADT_SCHEME, (0.35, 1.5)),
            Corpus(AQMAR, "AQMAR"),
            Corpus(PADT, "everyday", (1, 0.5), mended="everyday"),
        ],
        texts=ARABIC_TEXTS,
        labelled_in="everyday",
        labelled_tokens=550_000,
        lexicons=[CAMEL, ARRAMOOZ],
        analysers=[UDLEX["ar"]],
        sentence_tokens=24,
        epochs=(7, 6),
        second_round=1,
        lists_lemmas=True,
    ),
}
