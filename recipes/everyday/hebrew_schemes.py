"""How the two Hebrew schemes write a word: IAHLT's words spell their token, and HTB's restore hidden ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recipes.everyday.hebrew_paradigms import Cell, without_final

TRAIN = {
    "iahlt": (
        "ud-later/UD_Hebrew-IAHLTwiki/he_iahltwiki-ud-train.conllu",
        "ud-later/UD_Hebrew-IAHLTknesset/he_iahltknesset-ud-train.conllu",
    ),
    "htb": ("ud-2.5/UD_Hebrew-HTB/he_htb-ud-train.conllu",),
}
HTB_RELATIONS = {"compound": "compound:smixut", "flat": "flat:name", "obl:tmod": "obl", "vocative": "dep"}
VOICES = {"NIFAL": "Mid", "HITPAEL": "Mid", "PUAL": "Pass", "HUFAL": "Pass"}


class Person(NamedTuple):
    person: str
    gender: str
    number: str

    @property
    def code(self) -> str:
        """Like `2fs`; the first person has no gender."""
        return (self.person + (self.gender[0] if self.person != "1" else "") + self.number[0]).lower()


CODES = ("1s", "2ms", "2fs", "3ms", "3fs", "1p", "2mp", "2fp", "3mp", "3fp")


def by_person(spaced: str) -> dict[str, list[str]]:
    """Forms in the order of `CODES`, with spellings of one form parted by a slash."""
    return {code: forms.split("/") for code, forms in zip(CODES, spaced.split(), strict=True)}


PRONOUNS = by_person("אני אתה את הוא היא אנחנו/אנחנו/אנו אתם אתן הם הן")
ENDINGS = by_person("ני/י ך ך הו/ו ה נו כם כן הם/ם הן/ן")


@dataclass(eq=False)
class Word:
    form: str
    lemma: str
    upos: str
    feats: str = "_"
    deprel: str = "_"
    head: "Word | None" = None
    entity: str = "O"


@dataclass
class Token:
    text: str
    words: list[Word]
    space_after: bool = True


def features(*bundles: str, **named: str) -> str:
    pairs = [pair for bundle in bundles for pair in bundle.split("|") if "=" in pair]
    return "|".join(sorted(pairs + [f"{n}={v}" for n, v in named.items() if v], key=str.lower)) or "_"


def feature(word: Word, name: str) -> str:
    return f"|{word.feats}".partition(f"|{name}=")[2].partition("|")[0]


def read_sentences(path: Path) -> Iterator[list[Token]]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line[0] != "#"]
        words = {row[0]: Word(*row[1:4], row[5], row[7]) for row in rows if row[0].isdigit()}
        tokens, covered = [], 0
        for row in rows:
            first, _, last = row[0].partition("-")
            if not last:
                words[first].head = words.get(row[6])
            if int(first) > covered:
                covered = int(last or first)
                inside = [words[str(number)] for number in range(int(first), covered + 1)]
                tokens.append(Token(row[1], inside, "SpaceAfter=No" not in row[9]))
        yield tokens


class Scheme:
    """Builds words as one scheme's training set has them.

    Args:
        data: The folder that holds the treebanks.
        name: `iahlt` or `htb`.
    """

    def __init__(self, data: Path, name: str) -> None:
        self.htb = name == "htb"
        self.sentences = [sentence for path in TRAIN[name] for sentence in read_sentences(data / path)]
        self.token_lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        self.labels: dict[str, Counter[tuple[str, str, str]]] = defaultdict(Counter)
        self.verb_labels: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for token in (token for sentence in self.sentences for token in sentence):
            for word in token.words:
                self.token_lemmas[token.text][word.lemma] += 1
                if "HebSource" not in word.feats and word.lemma != "_":
                    self.labels[word.form][word.lemma, word.upos, word.feats] += 1
                if word.upos == "VERB":
                    self.verb_labels[word.lemma][feature(word, "HebBinyan"), feature(word, "Voice")] += 1

    def relation(self, name: str) -> str:
        return HTB_RELATIONS.get(name, name) if self.htb else name

    def plain(self, form: str, upos: str) -> Word:
        """An uninflected word. HTB tags question words and modals in its own way."""
        tags = (upos, "AUX") if self.htb else (upos,)
        if self.htb and form in ("מה", "כדי"):
            tags = ("ADV", "ADP")
        for (lemma, tag, feats), _ in self.labels[form].most_common():
            if tag in tags and (tag, form) != ("AUX", "אל") and "PronType=Art" not in feats:
                return Word(form, lemma, tag, feats.replace("PronType=Rel", "PronType=Int"))
        return Word(form, form, upos, "Gender=Masc|Number=Sing" if upos == "NOUN" else "_")

    def article(self) -> Word:
        if self.htb:
            return Word("ה", "ה", "DET", "PronType=Art", "det:def")
        return Word("ה", "ה", "DET", "Definite=Def|PronType=Art", "det")

    def hide_article(self, preposition: Word) -> list[Word]:
        """The words that follow ב, ל or כ where it holds the article."""
        if self.htb:
            return [Word("ה_", "ה", "DET", "PronType=Art", "det:def")]
        preposition.feats = "Definite=Def|PronType=Art"
        return []

    def agreement(self, who: Person, one_form: bool = False) -> str:
        """`one_form` says that both genders share the form, which only HTB records."""
        both = self.htb and (one_form or who.person == "1")
        return features(Gender="Fem,Masc" if both else who.gender, Number=who.number, Person=who.person)

    def pronoun(self, form: str, who: Person, more: str = "") -> Word:
        return Word(form, "הוא", "PRON", features(self.agreement(who), more, PronType="Prs"))

    def _ending(self, text: str, who: Person, more: str = "", stem: str = "") -> tuple[str, Word]:
        endings = [ending for ending in ENDINGS[who.code] if text.endswith(ending)]
        ending = next((each for each in endings if len(text) - len(each) >= len(stem)), endings[-1])
        form = f"_{PRONOUNS[who.code][0]}" if self.htb else ending
        return text.removesuffix(ending), self.pronoun(form, who, more)

    def preposition(self, text: str, lemma: str, stem: str, who: Person) -> list[Word]:
        form, pronoun = self._ending(text, who, stem=stem)
        feats = "Case=Gen" if lemma == "של" else "Case=Acc" if stem == "אות" or lemma == "את!" else "_"
        lemma = lemma.rstrip("!")
        if self.htb:
            lemma = "מן" if lemma == "מ" else lemma
            form = f"{lemma}_"
        return [Word(form, lemma, "ADP", feats), pronoun]

    def nominal(self, text: str, lemma: str, cell: Cell, owner: Person | None = None) -> list[Word]:
        feats = features(Gender=cell.gender, Number=cell.number, Definite=cell.state)
        noun = Word(text, lemma, cell.upos, feats)
        if owner is None:
            return [noun]
        case = "Case=Gen" if self.htb else "Case=Gen|Definite=Def|Poss=Yes"
        # The endings הם and הן follow only a י. Elsewhere the ה is the noun's.
        long = owner.code in ("3mp", "3fp") and text[-3:-1] == "יה"
        stem = text[: -2 if long or len(ENDINGS[owner.code][-1]) == 2 else -1]
        noun.form, pronoun = self._ending(text, owner, case, stem)
        pronoun.deprel, pronoun.head = "nmod:poss", noun
        if not self.htb:
            return [noun, pronoun]
        noun.form, noun.feats = f"{lemma}_", features(feats, Definite="Def")
        return [noun, Word("_של_", "של", "ADP", "_", "case:gen", pronoun), pronoun]

    def verb(self, text: str, lemma: str, binyan: str, state: str, who: Person) -> Word:
        voice = "" if self.htb and binyan == "HITPAEL" else VOICES.get(binyan, "Act")
        seen = [labels for labels, _ in self.verb_labels[lemma].most_common() if self.htb or all(labels)]
        if seen and seen[0][0] in (binyan, ""):
            binyan, voice = seen[0]
        return Word(text, lemma, "VERB", features(self._finite(state, who), HebBinyan=binyan, Voice=voice))

    def _finite(self, state: str, who: Person) -> str:
        if state == "Inf":
            return "VerbForm=Inf"
        if state == "Part" and self.htb:
            return features(Gender=who.gender, Number=who.number, Person="1,2,3", VerbForm="Part")
        if state == "Part":
            return features(self.agreement(who), Tense="Pres", VerbForm="Part")
        one_form = who.number == "Plur" and (state != "Past" or who.person == "3")
        return features(self.agreement(who, one_form), "Mood=Imp" if state == "Imp" else f"Tense={state}")

    def auxiliary(self, text: str, lemma: str, state: str, who: Person) -> Word:
        feats = self._finite(state, who)
        if lemma == "היה":
            feats = features(feats, "Polarity=Pos" if self.htb else "HebBinyan=PAAL", VerbType="Cop")
        elif lemma == "אינו":
            feats = features(self.agreement(who), "Polarity=Neg|VerbForm=Part", VerbType="Cop" * self.htb)
        elif state == "Part":
            named = {"Gender": who.gender, "Number": who.number, "Person": "1,2,3" * self.htb}
            feats = features(VerbForm="Part" * (lemma == "יכול"), VerbType="Mod", **named)
        else:
            feats = features(feats, VerbType="Mod")
        return Word(text, lemma, "AUX", feats)

    def with_object(self, verb: Word, whom: Person) -> list[Word]:
        stem = verb.form[: -len(ENDINGS[whom.code][-1])]
        if whom.code == "1s" and without_final(verb.lemma)[-1] != "נ":
            stem = stem.removesuffix("נ")
        form, pronoun = self._ending(verb.form, whom, "Case=Acc", stem)
        pronoun.deprel, pronoun.head = "obj", verb
        if self.htb:
            return [verb, Word("את", "את", "ADP", "Case=Acc", "case:acc", pronoun), pronoun]
        verb.form = form
        return [verb, pronoun]


def text_of(tokens: list[Token]) -> str:
    return "".join(token.text + " " * token.space_after for token in tokens).strip()


def conllu(tokens: list[Token], entities: bool) -> str:
    words = [word for token in tokens for word in token.words]
    numbers: dict[Word | None, int] = {None: 0} | {word: number for number, word in enumerate(words, 1)}
    text = text_of(tokens)
    # The splitter must not learn that sentences end without a stop.
    lines = ["# spacing = guessed"] * (text[-1] not in ".?!") + [f"# text = {text}"]
    for token in tokens:
        space = [] if token.space_after or token is tokens[-1] else ["SpaceAfter=No"]
        if len(token.words) > 1:
            span = f"{numbers[token.words[0]]}-{numbers[token.words[-1]]}"
            lines.append("\t".join([span, token.text, *"_" * 7, *(space or "_")]))
            space = []
        for word in token.words:
            misc = "|".join([f"NER={word.entity}"] * entities + space) or "_"
            labels = (word.form, word.lemma, word.upos, word.upos, word.feats)
            tree = (numbers[word.head], word.deprel if word.head else "root")
            lines.append("\t".join(map(str, (numbers[word], *labels, *tree, "_", misc))))
    return "\n".join(lines) + "\n\n"
