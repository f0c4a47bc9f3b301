import pytest
import torch
from support.toy_hebrew import gold_sentences, lattice_of, noun, toy_model, word

from hf_mrl.errors import HfMrlError
from hf_mrl.models.ptrnet.candidates import LATTICE, Query
from hf_mrl.models.ptrnet.modeling import PtrNetConfig, PtrNetForLatticeDisambiguation
from hf_mrl.models.ptrnet.pointers import log_softmax_by
from hf_mrl.models.ptrnet.processor import PtrNetProcessor
from hf_mrl.nn.ragged import lengths_of
from hf_mrl.training.trainer import to_tensors


def untrained(tmp_path_factory, pointer):
    folder = toy_model(tmp_path_factory, pointer)
    torch.manual_seed(0)
    model = PtrNetForLatticeDisambiguation(PtrNetConfig.from_pretrained(folder))
    return model.eval(), PtrNetProcessor.from_pretrained(folder)


def batch_of(sentences, processor):
    tokens = [token for sentence in sentences for token in lattice_of(sentence).tokens]
    entries = processor.entries([Query(each.text, LATTICE, frozenset(each.paths())) for each in tokens])
    return to_tensors(processor.pack(entries, lengths_of(sentences)))


def test_the_softmax_is_masked_to_each_token():
    scores = torch.tensor([1.0, 900.0, -3.0, 2.0, 2.5, 0.0])
    expected = torch.cat([part.log_softmax(0) for part in scores.split([2, 1, 3])])
    assert torch.allclose(log_softmax_by(scores, torch.tensor([0, 0, 1, 2, 2, 2]), 3), expected)


@pytest.mark.parametrize("pointer", ["open", "paper"])
def test_a_sentence_is_scored_alike_alone_and_in_a_batch(tmp_path_factory, pointer):
    model, processor = untrained(tmp_path_factory, pointer)
    sentences = [each[:length] for each, length in zip(gold_sentences(3), (2, 6, 1), strict=True)]
    alone = torch.cat([model(**batch_of([each], processor)).logits for each in sentences])
    assert torch.allclose(model(**batch_of(sentences, processor)).logits, alone, atol=1e-4)


def test_greedy_decoding_equals_teacher_forcing_with_its_own_choices(tmp_path_factory):
    model, processor = untrained(tmp_path_factory, "paper")
    batch = batch_of([each[: 6 - index] for index, each in enumerate(gold_sentences(4))], processor)
    greedy, owners = model(**batch).logits, batch["choices"]["owners"]
    first = torch.stack(
        [greedy.masked_fill(owners != token, -torch.inf).argmax() for token in owners.unique()]
    )
    best = torch.zeros_like(owners, dtype=torch.bool).index_fill(0, first, True)
    forced = model(**batch, gold={"first": first, "best": best})
    assert torch.allclose(forced.logits, greedy, atol=1e-5)
    assert torch.allclose(forced.loss, -greedy[first].mean(), atol=1e-5)


def test_an_analysis_is_the_average_of_its_morphemes(tmp_path_factory):
    model, processor = untrained(tmp_path_factory, "paper")
    first, second = word("ה", "DET"), noun("ספר")
    inputs = to_tensors(processor.encoder.pack([[(first,), (second,), (first, second)]]))
    embedded = model.pointer.embedding(**inputs)
    assert not torch.allclose(embedded[0], embedded[1])
    assert torch.allclose(embedded[2], embedded[:2].mean(dim=0), atol=1e-6)


def test_an_unknown_pointer_is_refused():
    with pytest.raises(HfMrlError, match="open, paper"):
        PtrNetConfig(pointer="closed")
