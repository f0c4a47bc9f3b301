"""The stems and names that generated sentences draw on, weighted towards those of the raw text."""

import random
import zlib
from itertools import accumulate

from recipes.everyday.turkish_grammar import Inflection, Stem, before_vowel, inflect, lower
from recipes.everyday.turkish_lexicon import IN_ASCII, WITHOUT_CIRCUMFLEX, Lexicon
from recipes.everyday.turkish_treebank import Usage

_WORD_NAMES = """
Deniz Barış Umut Can Özgür Güneş Yağmur Bahar Pınar Gül Çiçek Ece Toprak Doğan Kaya Savaş Sevgi Onur Mert
Ufuk Şafak Irmak Nehir Damla Duygu Özlem Dilek Meltem Defne Ceren Eylül Aydın Yavuz Tolga Koray Uğur Ozan
Çağrı Başak Burcu İpek İnci Melek Ezgi Gizem Sevinç Yaşar Dursun Ömür Evren Engin Bulut Rüzgar Fırat Volkan
Zafer Güven Ada Ali Ayşe Mehmet Zeynep Elif Ahmet Mustafa Fatma Emre Murat Selin Burak Merve Hakan Esra Cem
Kerem Aslı İrem Yusuf
"""
_SURNAMES = """
Yılmaz Kaya Demir Şahin Çelik Yıldız Yıldırım Öztürk Aydın Özdemir Arslan Doğan Kılıç Aslan Çetin Kara Koç
Kurt Özkan Şimşek Polat Korkmaz Erdem Güneş Aksoy Bulut Keskin Ünal Turan Güler Yalçın Bozkurt Taş Ateş Acar
Sönmez
"""
_CITIES = """
İstanbul Ankara İzmir Bursa Antalya Adana Konya Gaziantep Mersin Kayseri Eskişehir Trabzon Samsun Ordu Van
Diyarbakır Erzurum Malatya Denizli Aydın Muğla Bodrum Kadıköy Üsküdar Beşiktaş Edirne Sivas Rize Tokat Uşak
Sinop Iğdır Isparta Mardin Çanakkale Bolu Almanya Fransa İtalya İspanya Hollanda İsveç Berlin Londra Paris
Viyana Bakü Kıbrıs İran
"""
# A brand's suffixes follow its sound, which stands after the colon where the spelling does not show it.
_BRANDS = """
Instagram WhatsApp:vatsap Google:gugıl YouTube:yutup Facebook:feysbuk Twitter:tivitır Netflix:netfliks
Spotify:spotifay Trendyol Hepsiburada Getir Migros Turkcell:türksel Vodafone:vodafon Amazon Apple:epıl
Samsung Arçelik Vestel Beko Akbank Garanti Pegasus Yemeksepeti TikTok LinkedIn:linkedin Telegram Microsoft
IKEA:ikea Zara Bosch:boş Xiaomi:şaomi Huawei:huavey Uber Airbnb:erbienbi Zoom:zum Gmail:cimeyl
Starbucks:starbaks Teknosa Boyner Koton Lenovo
"""
_SPLIT_BY_IMST = ("lı", "li", "lu", "lü", "sız", "siz", "suz", "süz")


def is_held_out(lemma: str) -> bool:
    """Tell whether `lemma` is of the tenth that is kept for the benchmark."""
    return zlib.crc32(lemma.translate(WITHOUT_CIRCUMFLEX).encode()) % 10 == 0


class Vocabulary:
    """What may fill a slot. With `held_out`, only the stems that are otherwise left out.

    `spared` lemmas are never held out, since frames name them.
    """

    def __init__(self, lexicon: Lexicon, usage: Usage, spared: set[str], held_out: bool = False) -> None:
        self.lexicon, self.usage = lexicon, usage
        stems = [
            stem
            for stem in {(stem.lemma, stem.upos): stem for stem in reversed(lexicon.stems)}.values()
            if (is_held_out(stem.lemma) and stem.lemma not in spared) == held_out and self.is_safe(stem)
        ]
        self._offered = set(stems)
        nouns = [stem for stem in stems if stem.upos == "NOUN"]
        self.stems = {
            "N": nouns,
            "V": [stem for stem in stems if stem.upos == "VERB"],
            "A": [stem for stem in stems if stem.upos == "ADJ"],
            "COMPOUND": [stem for stem in nouns if stem.root],
            "CHANGING": [
                stem for stem in nouns if len(before_vowel(stem)) != len(stem.lemma) and not stem.root
            ]
            + [stem for stem in nouns if "InverseHarmony" in stem.attributes and self.count(stem)],
        }
        self._weights = {
            slot: list(accumulate(min(self.count(stem), 300) ** 0.5 + 0.3 for stem in found))
            for slot, found in self.stems.items()
        }
        people = [name for name in lexicon.names("person-names") if not is_held_out(name)]
        common = _WORD_NAMES.split()
        self.names = {
            "NAME": people + common * (2 * len(people) // len(common)),
            "SURNAME": _SURNAMES.split(),
            "CITY": _CITIES.split(),
            "BRAND": _BRANDS.split(),
        }

    def count(self, stem: Stem, voice: str = "") -> int:
        """Estimate how often the raw text has `stem` in that voice."""
        return self.lexicon.counts[stem.lemma, stem.upos == "VERB", voice]

    def is_safe(self, stem: Stem) -> bool:
        """Tell whether the scheme would give the stem's words this lemma and tag."""
        if stem.upos not in ("NOUN", "VERB", "ADJ") or len(stem.lemma) < 2 or stem.lemma != lower(stem.lemma):
            return False
        if stem.lemma == "değil" or any(mark.startswith("Implicit") for mark in stem.attributes):
            return False
        tags = self.usage.tags.get(stem.lemma)
        if tags and stem.upos == "VERB":
            return tags["VERB"] > 1 or (tags["VERB"] == 1 and not self._is_derived_verb(stem))
        if tags and tags.total() > tags["VERB"]:
            return next(tag for tag, _ in tags.most_common() if tag != "VERB") == stem.upos
        if stem.upos == "VERB":
            return not self._is_derived_verb(stem)
        if stem.lemma in self.usage.analysis or (stem.upos == "ADJ" and stem.lemma.endswith(_SPLIT_BY_IMST)):
            return False
        if stem.lemma != stem.lemma.translate(WITHOUT_CIRCUMFLEX) and not self.count(stem):
            return False
        rivals = {other.upos for other in self.lexicon.by_lemma[stem.lemma]} - {"VERB", stem.upos}
        return not rivals and not any(other.upos == "VERB" for other, _ in self.lexicon.readings(stem.lemma))

    def _is_derived_verb(self, stem: Stem) -> bool:
        infinitive = inflect(stem, Inflection(form="inf", case="nom"))[0]
        return any(wanted.voice or wanted.able for _, wanted in self.lexicon.readings(infinitive))

    def lemmas(self) -> list[tuple[str, str]]:
        """Return Zemberek's lemmas and names with their tags, less verbs that the scheme derives.

        Those that the raw text uses are also there as they are typed without Turkish letters.
        """
        found = {
            (stem.lemma, stem.upos)
            for stem in self.lexicon.stems
            if stem.upos in ("NOUN", "ADJ", "ADV", "INTJ") or (stem.upos == "VERB" and self.is_safe(stem))
        }
        used = {lemma for (lemma, _, _), count in self.lexicon.counts.items() if count}
        found |= {(lemma.translate(IN_ASCII), upos) for lemma, upos in found if lemma in used}
        found |= {(name, "PROPN") for file in ("person-names", "proper") for name in self.lexicon.names(file)}
        return sorted(found)

    def offers(self, stem: Stem) -> bool:
        """Tell whether `stem` is one of those that are drawn."""
        return stem in self._offered

    def draw(self, slot: str, chance: random.Random) -> Stem:
        """Draw a stem for a slot such as "N"."""
        return chance.choices(self.stems[slot], cum_weights=self._weights[slot])[0]

    def is_clear(self, stem: Stem, wanted: Inflection) -> bool:
        """Tell whether a reader would take the word for this stem's, and not for a commoner stem's."""
        if wanted.voice and self.count(stem, wanted.voice) < 2:
            return False
        readings = self.lexicon.readings("".join(inflect(stem, wanted)))
        rivals = (self.lexicon.likelihood(reading) for reading in readings if reading[0].lemma != stem.lemma)
        return max(rivals, default=0) <= self.lexicon.likelihood((stem, wanted))
