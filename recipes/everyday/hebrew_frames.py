"""Fills the frames of hebrew_frames.txt.

A frame is tokens parted by spaces, and `+` joins a prefix to its word.

| written | gives |
|---|---|
| `V.f.2`, `T.p.1`, `D.p.n`, `שלח.i.2` | a verb: any, transitive, passive, or mostly the one named |
| `.p`, `.r`, `.f`, `.i`, `.n` | past, present, future, imperative, infinitive |
| `1`, `2`, `3`, `x`, `y`, `1p`, `3f`, `n` | a person, the same all through the frame; `n` is the subject |
| `N`, `Np`, `Nf`, `N=`, `A`, `A.2` | a noun (plural, feminine, construct) or an adjective that agrees |
| `@2`, `N@2`, `P@2`, `על@2`, `O@2` | a pronoun: alone, or on a noun, a preposition or an infinitive |
| `NAME`, `CITY`, `$when` | an item of hebrew_words.txt, or one of the phrases under `[$when]` |
| `?`, `!`, `*` | a token that is optional, a word that is never replaced, the clause's predicate |
| `.u`, `.a`, and `:s` or another of `ROLES` | a noun, an adjective, and a relation that word order hides |
| a bar and a key of `CLAUSES` | a new clause; `0` returns to the first |
"""

import re
from pathlib import Path

from recipes.everyday.hebrew_inflector import FRAMES, PREPOSITIONS, Inflected, Inflector, Unfit
from recipes.everyday.hebrew_schemes import Person, Token, Word, feature, features
from recipes.everyday.hebrew_trees import Clause, attach

STATES = {"p": "Past", "r": "Part", "f": "Fut", "i": "Imp", "n": "Inf"}
ROLES = {"s": "nsubj", "n": "nmod", "k": "nmod", "f": "flat", "v": "vocative", "t": "obl:tmod"}
CLAUSES = {"": "conj", "p": "parataxis", "x": "parataxis", "c": "ccomp", "a": "advcl", "s": "csubj"}
CLAUSES |= {"r": "acl:relcl", "<": "main"}
CLOSED_TAGS = ("ADV", "INTJ", "ADP", "SCONJ", "CCONJ", "DET", "PRON", "NOUN", "VERB", "ADJ", "NUM")
# A name without a class here leaves its sentence's entities unlabelled, as do dates and titles.
ENTITIES = {"MEN": "PER", "WOMEN": "PER", "SURNAME": "PER", "CITY": "GPE", "ORG": "ORG"}
FIXED_PERSONS = {"3m": ("3", "Masc", "Sing"), "3f": ("3", "Fem", "Sing"), "3p": ("3", "Masc", "Plur")}
REPLACED_VERBS, INVENTED_BRANDS = 0.4, 0.25


def _sections(path: Path) -> dict[str, list[str]]:
    text = re.sub("(?m)^#.*\n", "", path.read_text(encoding="utf-8"))
    return {name: body.strip().splitlines() for name, body in re.findall(r"\[(.+)\]\n([^[]*)", text)}


_SECTIONS = _sections(FRAMES)
GROUPS = {name: lines for name, lines in _SECTIONS.items() if name[0] != "$"}
PHRASES = {name: " / ".join(lines).split(" / ") for name, lines in _SECTIONS.items() if name[0] == "$"}
LISTS = {
    name: " ".join(lines).split() for name, lines in _sections(FRAMES.with_name("hebrew_words.txt")).items()
}
CLOSED = {form: tag for tag in CLOSED_TAGS for form in LISTS[tag]} | {"בבקשה": "INTJ"}


class Sentence:
    """One filling of a frame. Raises `Unfit` where a draw was unlucky."""

    def __init__(self, frame: str, inflector: Inflector) -> None:
        self.inflector, self.scheme, self.random = inflector, inflector.scheme, inflector.random
        self.tokens: list[Token] = []
        self.entities_known = True
        self._clauses = [Clause("root")]
        self._clause = self._clauses[0]
        self._persons: dict[str, Person] = {}
        self._last_noun = Person(*FIXED_PERSONS["3m"])
        self._wants_predicate = False
        self._role = ""
        self._shown: set[Person] = set()
        self._fill(frame)
        # Where no word shows that a person is feminine, the treebanks say masculine.
        if any(
            who.gender == "Fem" and who.person != "3" for who in set(self._persons.values()) - self._shown
        ):
            raise Unfit(frame)
        self._end()
        attach(self._clauses, self.scheme)

    def _fill(self, frame: str) -> None:
        for slot in frame.split():
            if slot == "|0":
                self._clause = self._clauses[0]
            elif slot[0] == "|":
                antecedent = self._clause.words[-1] if slot == "|r" else None
                self._clause = Clause(CLAUSES[slot[1:]], antecedent=antecedent)
                self._clauses.append(self._clause)
            elif not slot.strip(",?!"):
                if slot != "," or self.random.random() < 0.7:
                    self._punctuate(slot)
            elif slot != "_" and (slot[0] != "?" or self.random.random() < 0.5):
                self._token(slot.lstrip("?"))

    def _punctuate(self, marks: str) -> None:
        self.tokens[-1].space_after = False
        self._add(marks, [Word(marks, marks, "PUNCT")])

    def _end(self) -> None:
        self._clause = next((each for each in self._clauses if each.relation == "main"), self._clauses[0])
        chance = self.random.random()
        if chance < 0.66 and self.tokens[-1].words[0].upos != "PUNCT":
            self._punctuate("." if chance < 0.6 else "!")
        elif chance > 0.96:
            emoji = self.random.choice(LISTS["EMOJI"])
            self._add(emoji, [Word(emoji, emoji, "SYM")])

    def _add(self, text: str, words: list[Word]) -> None:
        self.tokens.append(Token(text, words))
        self._clause.words += words

    def _token(self, slot: str) -> None:
        self._wants_predicate |= "*" in slot
        if role := re.search(":(.)", slot):
            self._role = ROLES[role[1]]
        slot = re.sub(r"\*|:.", "", slot)
        if phrase := re.search(r"\$[a-z0-9]+", slot):
            self._fill(slot.replace(phrase[0], self.random.choice(PHRASES[phrase[0]])))
            return
        if slot == "בבקשה":
            self._add(slot, [self.scheme.plain("ב", "ADP"), *self._literal("בקשה")[1]])
            return
        *particles, base = slot.split("+")
        prefix, words = self._prefix(particles)
        has_case = any(word.upos == "ADP" for word in [*self._clause.words[-1:], *words])
        in_construct = any("Definite=Cons" in word.feats for word in self._clause.words[-1:])
        (text, own), *rest = self._inflect(base, prefix)
        head = next(word for word in own if word.upos != "ADP" or word is own[-1])
        if head.upos not in ("ADP", "DET") and base != "חצי":
            head.deprel = f"!{self._role}" if self._role else head.deprel
            self._clause.predicate = head if self._wants_predicate else self._clause.predicate
            self._role, self._wants_predicate = "", False
        if head.upos == "NOUN":
            self._last_noun = Person(
                "3", feature(head, "Gender") or "Masc", feature(head, "Number") or "Sing"
            )
        if head.upos in ("NOUN", "PROPN") and ("n" not in self._persons or not (has_case or in_construct)):
            self._persons["n"] = self._last_noun
        if prefix and not "א" <= text[0] <= "ת":
            self._add(prefix, words)
            self._punctuate("-")
            self.tokens[-1].space_after = False
            self.tokens[-1].words[0].head, self.tokens[-1].words[0].deprel = head, "punct"
            prefix, words = "", []
        elif prefix[-1:] not in ("", "ו") and re.match("ו[^ו]", text) and head.upos != "PROPN":
            text = f"ו{text}"
            head.form = head.form if head.form.endswith("_") else f"ו{head.form}"
        self._add(prefix + text, words + own)
        for text, own in rest:
            own[0].head, own[0].deprel = head, "flat"
            self._add(text, own)

    def _prefix(self, particles: list[str]) -> tuple[str, list[Word]]:
        prefix, words = "", []
        for particle in particles:
            if particle == "ה" and prefix[-1:] in ("ב", "ל"):
                words += self.scheme.hide_article(words[-1])
            else:
                prefix += particle
                words.append(
                    self.scheme.article()
                    if particle == "ה"
                    else self.scheme.plain(particle, CLOSED[particle])
                )
        return prefix, words

    def _who(self, name: str) -> Person:
        if name in FIXED_PERSONS:
            return Person(*FIXED_PERSONS[name])
        if name not in self._persons:
            who = self.inflector.someone(name[0] if name[0].isdigit() else "3" if name == "n" else "11223")
            self._persons[name] = who._replace(number={"s": "Sing", "p": "Plur"}.get(name[1:], who.number))
        return self._persons[name]

    def _inflect(self, base: str, prefix: str) -> list[Inflected]:
        if base in ("NAME", "FULL"):
            kind = self.random.choice(("MEN", "WOMEN"))
            self._last_noun = Person("3", "Masc" if kind == "MEN" else "Fem", "Sing")
            return self._name(kind, *["SURNAME"] * (base == "FULL"))
        if base in ("SURNAME", "CITY", "ORG", "APP", "DEVICE", "SOFT", "SAGE", "BODY"):
            return self._name(base)
        for _ in range(20):
            try:
                return [self._word(base, prefix)]
            except Unfit:
                if not base[0].isascii() and "!" in base:
                    break
        raise Unfit(base)

    def _name(self, *kinds: str) -> list[Inflected]:
        forms = [form for kind in kinds for form in self.random.choice(LISTS[kind]).split("_")]
        if kinds[0] in ("DEVICE", "SOFT", "ORG") and self.random.random() < INVENTED_BRANDS:
            forms = [self._brand()]
        self.entities_known &= kinds[0] in ENTITIES and kinds != ("SURNAME",)
        words = [Word(form, form, "PROPN", "Abbr=Yes" if '"' in form else "_") for form in forms]
        for word in words:
            word.upos = "NUM" if word.form.isdigit() else word.upos
            word.entity = f"{'B' if word is words[0] else 'I'}-{ENTITIES.get(kinds[0])}"
        return [(word.form, [word]) for word in words]

    def _brand(self) -> str:
        """Halves of two Latin names, so that the letters are copied and not remembered."""
        latin = [name for name in LISTS["DEVICE"] + LISTS["SOFT"] if name.isascii() and name.isalpha()]
        first, second = self.random.sample(latin, 2)
        return first[: self.random.randint(2, 4)] + second[self.random.randint(0, 2) :]

    def _word(self, base: str, prefix: str) -> Inflected:
        checked = None if "!" in base else prefix
        name, *options = base.replace("!", "").split(".")
        name, _, person = name.partition("@")
        if person:
            return self._with_pronoun(name, self._who(person), checked)
        if name != "A" and options and options[0] in STATES:
            return self._verb(name, STATES[options[0]], options[-1], checked)
        if name == "A" or (options[:1] == ["a"] and len(options) > 1):
            who = self._who(options[-1]) if options else self._last_noun
            self._shown.add(who)
            return self.inflector.adjective(
                self.inflector.draw("A") if name == "A" else name, who, prefix if name == "A" else None
            )
        if re.fullmatch("N[pf=]?", name):
            return self._noun(name, prefix)
        if name.isascii() or name == "ACRONYM=":
            word = self._listed(name)
            return word.form, [word]
        if name in CLOSED:
            return name, [self.scheme.plain(name, CLOSED[name])]
        return self._literal(name, "ADJ" if options == ["a"] else "NOUN")

    def _verb(self, name: str, state: str, person: str, prefix: str | None) -> Inflected:
        who = self._who("3m" if state == "Inf" else person)
        if (state, who.code) == ("Fut", "3fs") and person in "xy" and not self._clause.words:
            raise Unfit("without a subject this would be a request")
        lemma = name
        if name.isascii():
            lemma = self.inflector.draw(name)
        elif (
            prefix is None or name in ("יכול", "צריך", "היה", "חייב") or self.random.random() > REPLACED_VERBS
        ):
            prefix = None
        else:
            lemma = self.inflector.draw("V")
        if state == "Part" or (who.person == "2" and (state == "Past") == (who.number == "Plur")):
            self._shown.add(who)
        return self.inflector.verb(lemma, state, who, prefix)

    def _noun(self, name: str, prefix: str, owner: Person | None = None) -> Inflected:
        lemma = self.inflector.draw("N")
        if name == "Nf" and self.inflector.gender(lemma) != "Fem":
            raise Unfit(lemma)
        plural = name == "Np" or (name != "Nf" and self.random.random() < 0.22)
        return self.inflector.noun(
            lemma, "Plur" if plural else "Sing", prefix, "Cons" * (name == "N="), owner
        )

    def _with_pronoun(self, name: str, who: Person, prefix: str | None) -> Inflected:
        if name in ("", "SELF", "NOT"):
            inflected = self.inflector.pronoun(name, who)
        elif name == "O":
            inflected = self.inflector.verb(self.inflector.draw("O"), "Inf", who, prefix, who)
        elif name == "P" or name in (*PREPOSITIONS, "את", "של"):
            inflected = self.inflector.preposition(
                self.random.choice(PREPOSITIONS) if name == "P" else name, who
            )
        elif name.isascii():
            inflected = self._noun(name, prefix or "", who)
        else:
            inflected = self.inflector.noun(name, "Sing", None, owner=who)
        if who.code == "2fp" or (who.code == "2fs" and inflected[0].endswith(("את", "ייך"))):
            self._shown.add(who)
        return inflected

    def _listed(self, name: str) -> Word:
        pick, number = self.random.choice, self.random.randint
        self.entities_known &= name in ("LOAN", "SLANG", "INTERJECTION")
        if name.startswith("ACRONYM"):
            gender = "Fem" if self.random.random() < 0.2 else "Masc"
            form = pick(LISTS["ACRONYM_WOMEN" if gender == "Fem" else "ACRONYM_MEN"])
            feats = features("Abbr=Yes|Number=Sing", Gender=gender, Definite="Cons" * name.endswith("="))
            return Word(form, form.removesuffix("ית"), "NOUN", feats)
        if name == "INITIAL":
            form = pick("אבגדחילמנסעפצרש") + "."
            return Word(form, form, "PROPN", "Abbr=Yes")
        if name in ("LOAN", "SLANG", "INTERJECTION"):
            form = pick(LISTS[name])
            upos = {"LOAN": "NOUN", "SLANG": "ADJ", "INTERJECTION": "INTJ"}[name]
            return Word(form, form, upos, "_" if upos == "INTJ" else "Gender=Masc|Number=Sing")
        form = {
            "NUM": pick([str(number(2, 30)), str(number(2, 999)), f"{number(1000, 20000):,}"]),
            "DATE": f"{number(1, 28)}{pick('./')}".join(["", ""]) + str(number(1, 12)),
            "CLOCK": f"{number(6, 23)}:{pick(['00', '15', '30', '45'])}",
        }[name]
        if name == "DATE" and self.random.random() < 0.7:
            form += f"{'.' if '.' in form else '/'}{number(2015, 2030)}"
        return Word(form, form, "NUM")

    def _literal(self, name: str, upos: str = "NOUN") -> Inflected:
        paradigms, text = self.inflector.paradigms, name.rstrip("=")
        wanted = ("", upos, "Cons" * name.endswith("="), "")
        readings = [r for r in paradigms.readings(text) if (r.prefix, *r.cell[:2], r.cell.suffix) == wanted]
        labels = [each for each, _ in self.scheme.labels[text].most_common() if each[1] == upos]
        if seen := [
            each for each in labels if ("Cons" in each[2]) == name.endswith("=") and "Number" in each[2]
        ]:
            return text, [Word(text, *seen[0])]
        if not readings:
            return text, [self.scheme.plain(text, upos)]
        best = max(readings, key=lambda reading: (reading.lemma == text, paradigms.weight(reading)))
        return text, self.scheme.nominal(text, best.lemma, best.cell)
