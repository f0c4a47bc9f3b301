from collections import Counter

import numpy as np

from hf_mrl.training.sampling import LengthGroupedBatches, Portion


def test_an_epoch_draws_its_share_of_each_source_in_batches_of_similar_lengths():
    lengths = np.random.default_rng(0).integers(1, 60, 700)
    sampler = LengthGroupedBatches(lengths, [Portion(100, 300), Portion(600, 200)], batch_size=10, seed=1)
    batches = list(sampler)
    drawn = Counter(index for batch in batches for index in batch)
    assert len(batches) == len(sampler) == 50
    assert [drawn[index] for index in range(100)] == [3] * 100
    assert Counter(drawn[index] for index in range(100, 700)) == {1: 200, 0: 400}
    assert np.median([np.ptp(lengths[batch]) for batch in batches]) < 6
    assert list(sampler) == batches
    sampler.set_epoch(1)
    assert list(sampler) != batches
