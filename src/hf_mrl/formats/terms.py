"""Search terms: one spelling for all the forms of a word, and none for punctuation and function words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from hf_mrl.documents import Document, Part, TermSpan, Word
from hf_mrl.formats.jsonl import to_json
from hf_mrl.languages import DEFAULT, LANGUAGES, Language
from hf_mrl.text.normalizer import Normalizer

_DROPPED_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})


def document_terms(document: Document) -> list[str]:
    rules = LANGUAGES.get(document.language, DEFAULT)
    if mend := rules.term_words:
        return _terms([word for token in document.tokens for word in mend(token.words)], rules)
    return _terms(document.words, rules)


def word_terms(words: list[Word], language: str | None) -> list[str]:
    """The terms of one token's words."""
    rules = LANGUAGES.get(language, DEFAULT)
    return _terms(rules.term_words(words) if rules.term_words else words, rules)


def term_spans(document: Document) -> list[TermSpan]:
    """Clitics and punctuation take no position, so a phrase matches with or without an article or hyphen."""
    rules, spans, position = LANGUAGES.get(document.language, DEFAULT), [], 0
    for sentence in document.sentences:
        for token in sentence.tokens:
            first = position
            for word in rules.term_words(token.words) if rules.term_words else token.words:
                if term := _term(word.form, word.lemma, word.upos, rules):
                    written = word if word.start < word.end else token
                    spans.append(TermSpan(term, written.start, written.end, position))
                    position += 1
            position += position == first and any(map(str.isalnum, token.text))
        position += 1
    return spans


def _terms(words: Iterable[Word], language: Language) -> list[str]:
    return [term for word in words if (term := _term(word.form, word.lemma, word.upos, language))]


@lru_cache(maxsize=1 << 16)
def _term(form: str, lemma: str | None, upos: str | None, language: Language) -> str | None:
    if upos in _DROPPED_TAGS:
        return None
    normalizer = Normalizer(language.code)
    form, term = (normalizer.lower(normalizer.normalize(each)).strip("_") for each in (form, lemma or form))
    if not any(map(str.isalnum, term)):
        return None
    term = language.term_slips.get((form, term), term)
    if language.stemmer and not lemma:
        from Stemmer import Stemmer

        term = Stemmer(language.stemmer, 0).stemWord(term)
    return language.term_spelling(term).replace(" ", "_")


def format_terms(parts: Iterable[Part]) -> Iterator[str]:
    """A line of JSON for each document. A long one's terms go out as they come."""
    separator = ""
    for part in parts:
        document, text = part.document, ""
        if part.first:
            text, separator = f'{{"id":{to_json(document.id)},"terms":[', ""
        if terms := document_terms(document):
            text, separator = text + separator + to_json(terms)[1:-1], ","
        if part.last:
            meta = f',"meta":{to_json(document.meta)}' if document.meta else ""
            text += f'],"model":{to_json(document.model)}{meta}}}\n'
        yield text
