"""Modern Hebrew. Rules that read the constants go by the letters, and so hold in every language."""

import re

from hf_mrl.languages.hebrew_terms import SLIPS, TO_MEDIAL, term_spelling, term_words
from hf_mrl.languages.record import Language, words

# The inside of a regex class, and a regex for the prefixes that one word can take.
LETTERS = "א-ת"
PREFIXES = "(?=.)ו?(?:ש|כש|לכש|מש)?(?:[בלמ]?כ|[בלמ]|[כמ]?ה|כ[בל])?"
# No geresh follows these letters inside a word, so before an apostrophe they are prefixes on a quotation.
PREFIX_LETTERS = "ובלמהשכ"
# Alone before a full stop, this letter stands for God as often as for a name.
DIVINE_NAME = "ה"
# The letters that take a geresh, each repeated by how often it does.
GERESH_NUMERALS, GERESH_INSIDE, GERESH_LAST = "אאבבגדהוי", "גגזצצ", "גגזץ"

_TO_FINAL = {medial: final for final, medial in TO_MEDIAL.items()}
# A loan word's last פ is a p, which has no final shape, and a prefix is no word's end.
_KEEPS_LAST_LETTER = re.compile("^.$|אפ$|סקופ$")

_PRONOUNS = words(
    "אני אנוכי אנכי אתה את הוא היא אנחנו אנו אתם אתן הם הן עצמי עצמך עצמו עצמה עצמנו עצמכם עצמכן עצמם עצמן "
    "הנני הינני הריני הנך הינך הנו הינו הנה הינה הננו היננו הנכם הינכם הנכן הינכן הנם הינם הנן הינן "
    "זה זו זאת אלה אלו הללו זהו זוהי מה מי מהו מהי מהם מהן מיהו מיהי מיהם מישהו מישהי משהו איזה איזו אילו "
    "י ני ך ו הו ה נו כם כן ם ן"
)
# Prepositions, and the stems that they have before a pronoun.
_PREPOSITIONS = words(
    "את אות אית עם עמ עימ מ מן ממ ממנ מאת מאית כמו אצל בשביל עבור בעבור בגלל בזכות מול נגד ליד לקראת לעומת "
    "למען במקום במקומ בתוך בתוכ מתוך מתוכ לתוך לתוכ סביב בין בינ ביני ביניי על עלי עליי אל אלי אליי מעלי "
    "מעליי לפני לפניי בפני בפניי מפני מפניי אחרי אחריי לגבי לגביי כלפי כלפיי בלעדי בלעדיי מאחורי מאחוריי "
    "תחתי תחתיי מתחתי מתחתיי אודות אודותי אודותיי בעקבותי בעקבותיי"
)


def _with_final_letter(lemma: str) -> str:
    """Five letters have another shape at the end of a word, and only there."""
    if not lemma.isalpha() or _KEEPS_LAST_LETTER.search(lemma):
        return lemma
    return lemma[:-1].translate(TO_MEDIAL) + lemma[-1].translate(_TO_FINAL)


HEBREW = Language(
    "he",
    "Hebrew",
    other_codes={"heb"},
    script="HEBREW",
    right_to_left=True,
    example="הילד ראה את ביתו.",
    models={"cats": "cats-hebrew", "ptrnet": "ptrnet-hebrew", "ptrnet-spmrl": "ptrnet-hebrew-spmrl"},
    keeps_joiners=False,
    abbreviations=words("ms co פרופ רח דר ג'יי גיי סי סט"),
    before_numbers=words("מס טל עמ"),
    before_letter_labels=words(
        "יום ביום ליום מיום וביום סעיף בסעיף לסעיף כיתה בכיתה לכיתה שלב בשלב לשלב חלק בחלק פרק בפרק נספח "
        "בנספח סוג מסוג דרגה ליגה בליגה לליגה ויטמין אלף אלפי מיליון מיליוני מיליארד מיליארדי"
    ),
    hyphen_after_prefix=True,
    geresh=True,
    term_words=term_words,
    term_slips=SLIPS,
    term_spelling=term_spelling,
    closed_classes={"PRON": _PRONOUNS, "ADP": _PREPOSITIONS},
    lemma_spelling=_with_final_letter,
    stand_ins=("פרויקט", "משרד", "תינוק"),
)
