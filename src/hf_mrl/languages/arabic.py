"""Standard Arabic. Rules that read the constants go by the letters, and so hold in every language."""

import re
from dataclasses import replace

from hf_mrl.documents import Word
from hf_mrl.languages.record import Language, words

# The two initials of "before Christ".
BEFORE, CHRIST = "ق", "م"
# After a year and its era, as in "1990 م.", these carry the sentence on.
AFTER_ERA = words("إلى الى حتى في من على أو - — / ) ، ,")

_CLOSED_CLASSES = {
    "PRON": words("أنا نحن أنت أنتما أنتم أنتن هو هي هما هم هن ي ني نا ك كما كم كن ه ها"),
    "DET": words(
        "هذا هذه هذان هذين هاتان هاتين هؤلاء ذلك تلك ذاك أولئك الذي التي اللذان اللذين اللتان اللتين الذين "
        "اللاتي اللواتي اللائي ما ماذا لماذا من متى أين كيف كم"
    ),
    "CCONJ": words("و ف ثم أو أم بل لكن لأن كأن إذا لو لولا كي لكي كلما كيفما حيثما أينما"),
    "SCONJ": words("أن إن"),
    "ADP": words("ب ل ك في من عن على علي إلى إلي لدى لدي مع عند حتى منذ دون عدا خلف جنب"),
}
_ONE_SPELLING = str.maketrans("أإآؤئةى", "اااءءهي")
_ARTICLES = re.compile("^(?:ال(?=...))+")
# Only its sentence tells the noun جنسية ("nationality") from the feminine of جنسي, and a query has none.
# The name of a people keeps its plural ending in its lemma.
_ENDING = re.compile("(?<=...ي)[ها]$|(?<=.....)(ون|ين|ات)$")
# As in اعتراض, whose verb is اعترض.
_VERBAL_NOUN = re.compile("^(ا...+)ا(.)$")
_ALSO_NOUNS = words("امام خلف خارج داخل مثل مقابل وسط قرب شرق غرب شمال جنوب")
# The letters that a word's pattern adds to its root: a prefix, the long vowels and the feminine ending.
_ROOT_LETTER = re.compile("^(مست|است|مت|من|ان|[متأإا])|([^اآويىة])")
_FUNCTION_WORDS = {
    word.translate(_ONE_SPELLING)
    for each in (*_CLOSED_CLASSES.values(), words("لقد قد لا لم لن إلا أيها أيتها"))
    for word in each
} - {"علي"}


def pattern_of(lemma: str) -> str:
    """The lemma with a dot for each letter of its root. Lemmas of one pattern mostly have the same vowels."""
    return _ROOT_LETTER.sub(lambda found: found[1] or ".", lemma)


def _term_words(words: list[Word]) -> list[Word]:
    """PADT leaves many function words unanalysed, as X. Some of its prepositions are nouns too."""
    *others, last = words
    if last.upos == "X" and last.form.translate(_ONE_SPELLING) in _FUNCTION_WORDS:
        return [*others, replace(last, upos="PART")]
    if last.upos == "ADP" and last.form.translate(_ONE_SPELLING) in _ALSO_NOUNS:
        return [*others, replace(last, upos="NOUN")]
    return words


def _term_spelling(term: str) -> str:
    """A name's lemma keeps its article. Without hamzas, that cannot be told from the start of إلغاء."""
    term = _ENDING.sub("", _ARTICLES.sub("", term.translate(_ONE_SPELLING)))
    return _VERBAL_NOUN.sub(r"\1\2", term)


def _lemma_spelling(lemma: str) -> str:
    """Some letters stand only at the end of a word, and others only before a suffix."""
    return re.sub("ة(?=.)", "ت", re.sub("(?<=ا)[ؤئ]$", "ء", lemma))


def _with_other_article(form: str, upos: str | None) -> str | None:
    """The treebank may have a broken plural only with its article, or only without."""
    if upos not in ("NOUN", "ADJ"):
        return None
    return form[2:] if form.startswith("ال") else f"ال{form}"


ARABIC = Language(
    "ar",
    "Arabic",
    other_codes={"ara", "arb"},
    script="ARABIC",
    right_to_left=True,
    example="وصل الوزير إلى بيروت.",
    models={"cats": "cats-arabic"},
    same_letters={"ی": "ي", "ک": "ك", "ٱ": "ا"},
    keeps_joiners=False,
    abbreviations=words("ms co"),
    before_letter_labels=words("فيتامين الفئة المجموعة النوع حرف الحرف"),
    stemmer="arabic",
    term_words=_term_words,
    term_spelling=_term_spelling,
    closed_classes=_CLOSED_CLASSES,
    lemma_spelling=_lemma_spelling,
    same_lemma_form=_with_other_article,
    stand_ins=("مشروع", "بلد"),
)
