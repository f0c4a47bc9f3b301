from support.toy_hebrew import gold_sentences, word

from hf_mrl.models.ptrnet.candidates import Query
from hf_mrl.models.ptrnet.fitting import Reading, encode_examples, fit_processor
from hf_mrl.text.normalizer import Normalizer
from hf_mrl.text.splitter import Splitter


def test_a_sentence_gets_no_candidate_from_its_own_fold():
    sentences = gold_sentences(40)
    for place in (0, 39):
        sentences[place].append(("וואו", (word("וואו", "INTJ"),)))
    sentences[20].append(("$", (word("$", "SYM"),)))
    readings = [
        Reading(place, [Query(text) for text, _ in each], [path for _, path in each])
        for place, each in enumerate(sentences)
    ]
    tokens = [(place, token) for place, each in enumerate(sentences) for token in each]
    processor = fit_processor([token for _, token in tokens], {}, Splitter(Normalizer("he")), pointer="open")
    examples = encode_examples(readings, tokens, processor)

    assert processor.analyser.seen("$")
    assert not examples[20][-1].is_covered
    assert examples[0][-1].is_covered
    assert all(any(target.best) for example in examples for target in example)
