"""Hebrew search terms: one for the full, defective and pointed spellings of a word.

A long word loses the vowel letters that writers disagree on. In a short one they are all that tells שיר from
שר, so it keeps them, and gets back those that its points, its verb class or a list imply.
"""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

from hf_mrl.documents import Word
from hf_mrl.languages.record import words

# Each slip is a form, the lemma that a treebank gives it, and the right one, which is the form if left out.
_SLIPS = words(
    "חצי>חץ אישה>איש אשה>איש>אישה אשת>איש>אישה נשים>איש>אישה נשות>איש>אישה נשותי>איש>אישה בת>בן בנות>בן>בת "
    "אחות>אח אחיות>אח>אחות אמצעי>אמצע רבנות>רבנה אנושות>אנושה מוכנות>מוכנה אוירה>אוויר מדיה>מדיום "
    "מדהים>מדהה תאגידים>תואגיד>תאגיד מוקשים>מוקשה>מוקש רצונות>רצונה>רצון חילונים>חילון>חילוני "
    "משקפיים>משקף בייקר>ייקר ברונו>רן לותר>ויתר ניו>מניו מודעי>מודע בלומה>בלום ברברה>ברבר טורינו>טור"
)
SLIPS = {(each[0], each[1]): each[2] for each in ((slip.split(">") * 2)[:3] for slip in _SLIPS)}
# HTB spells a noun before a suffix as its lemma, so only the gender tells "his wife" from "his man".
_FEMININE = {"איש_": "אישה", "אח_": "אחות"}

# The treebanks tag these as adverbs or pronouns by turns.
_QUESTION_WORDS = words("מה מי מהו מהי מהם מיהו מיהי איזה איפה היכן לאן מתי איך כיצד למה מדוע כמה האם")
# Function words that turn a phrase into its opposite, and their terms.
_NEGATIONS = {"ללא": "בלי", "בלי": "בלי", "מבלי": "בלי", "אינו": "לא"}

# Their defective spelling is no other common noun or adverb.
_SHORT_WORDS = words(
    "מילה אישה אימא כיסא כיתה סיבה מידה חיטה כיפה עיסה מאוד מייד הכול כוח מוח חוק דוב תוף עול "
    "אוזן אופן אופי אופק אוכל אורך אורז אוהל אומץ בושם גודל גובה דואר דופק חודש חופש חומר חורף חושך טופס "
    "יופי כותל כושר נוסח נוהל עונש עומס עוני עותק צורך צומת קודש קוטר קושי רוחב רושם שורש תוכן תואר תוקף "
    "תפילה קהילה תחילה מסיבה מגילה נקודה פעולה סוכה חנוכה כהונה"
)
_FULL_SPELLINGS = {re.sub("(?<=.)[וי]", "", word, count=1): word for word in _SHORT_WORDS}
_VOWELS_OF_BINYANIM = {"HebBinyan=PIEL": "י", "HebBinyan=PUAL": "ו"}

# Without its vowel letter, each of these would be another common word, as ביטוח would be בטוח.
_KEPT_FULL = words(
    "איבוד איטום אימון איסור איפוס אילוף בינוי ביטוח בירור גידול גילוי גימור גירוש דימוי דימות הידוק "
    "זיקוק חילוף חילון חילוץ חילוק חימוש חישוב חישוף חיתול טיעון כיבוד כיבוש כיפוף כיתוב ליקוי "
    "מידור מיכון מילון מימון מינוח מינוי מינוף מיצוי מיקום מיתון ניפוץ סיכום עיגול עימוד עיסוק "
    "עיצוב עיצום פיחות פינוי פיסול פישוט פיתוח צימוד קידום קידוש קירוב קישור ריחוק ריצוף "
    "שילום שילוש שימור שיקוף שיקול תיאום תיחום ציפוי "
    "יווני מכוון עדיין מעיין שיירה עוולה מאייר כוונה אלפיים ייצור סובלנות אוגדה מלאכותי אראגון"
)
_OPTIONAL_LETTER = re.compile(
    # עניין, תקווה
    r"([וי])(?=\1)"
    # סיפור, ניסיון, סידרה
    "|(?<=^[^וי])י(?=[^וי](?:ו.|יו.|[^וי].))"
    # תוכנה, שולחן; but after מ and ה the letter marks a passive: מוסמך is not מסמך
    "|(?<=^[^ויהמ])ו(?=[^אוי][^וי].)"
)
# גלובאלי, סטאטוס; but after הת the letter belongs to the root: התאפשר is not התפשר
_FOREIGN_ALEF = re.compile("(?<=[^אוי])(?<!^[המ]ת)א(?=[^וי].)")
_ARAMAIC_ENDING = re.compile("(?<=...[מנסת])א$")

_POINTED_LETTER = re.compile("([א-ת])([\u0591-\u05c7]*)")
_HIRIQ, _HOLAM, _QUBUTS, _DAGESH = "\u05b4", "\u05b9", "\u05bb", "\u05bc"
TO_MEDIAL = str.maketrans("ךםןףץ", "כמנפצ")


def term_spelling(term: str) -> str:
    if len(term) < 5 or term in _KEPT_FULL:
        return term
    term = _FOREIGN_ALEF.sub("", term) if len(term) > 5 else term
    return _OPTIONAL_LETTER.sub("", _ARAMAIC_ENDING.sub("ה", term))


def term_words(parts: list[Word]) -> list[Word]:
    return [_term_word(word) for word in parts]


def _term_word(word: Word) -> Word:
    lemma, feats = word.lemma or word.form, word.feats or ""
    if lemma in _QUESTION_WORDS and word.upos not in ("NOUN", "PROPN"):
        return replace(word, upos="PRON")
    if lemma == "__":  # HTB has lost a few nouns before their suffixes.
        return replace(word, lemma=word.text)
    if lemma in _NEGATIONS:
        return replace(word, lemma=_NEGATIONS[lemma], upos="ADV")
    full = lemma if word.text.isalpha() else _as_pointed(lemma, word)
    if word.upos == "VERB":
        if len(full) == 3:
            vowel = next((each for binyan, each in _VOWELS_OF_BINYANIM.items() if binyan in feats), "")
            full = full[0] + vowel * (full[1] not in "וי") + full[1:]
    elif word.form in _FEMININE and word.features.get("Gender") == "Fem":
        full = _FEMININE[word.form]
    elif word.upos != "ADJ":
        full = _FULL_SPELLINGS.get(full, full)
    return word if full == lemma else replace(word, lemma=full)


def _as_pointed(lemma: str, word: Word) -> str:
    """The lemma, with the letters that full spelling writes for the points of the word's stem."""
    # A character at a time, as putting a long run of marks in order takes quadratic time.
    written = _POINTED_LETTER.findall("".join(unicodedata.normalize("NFD", each) for each in word.text))
    stem, full = lemma.translate(TO_MEDIAL), ""
    for place, ((letter, points), (after, its_points)) in enumerate(pairwise(written)):
        # A verb's later vowels change with its tense.
        if stem[place : place + 2] != (letter + after).translate(TO_MEDIAL) or (
            place and word.upos == "VERB"
        ):
            return full + lemma[place:]
        full += letter
        if letter == "ו" or after in "וי":
            continue
        # A silent א or ה already stands for the o of ראש and פה.
        is_o = _HOLAM in points and word.upos in ("NOUN", "ADJ", "ADV") and (its_points or after not in "אה")
        if is_o or _QUBUTS in points:
            full += "ו"
        elif _HIRIQ in points and _DAGESH in its_points and stem[place + 2 :]:
            full += "י" * (letter != "ה" or word.upos != "VERB")
    return full + lemma[max(len(written) - 1, 0) :]
