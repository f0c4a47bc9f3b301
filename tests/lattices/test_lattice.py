from random import Random

import pytest
from support.lattice_samples import HEBLEX, SPMRL_GOLD, SPMRL_TOKENS, save, tabbed

from hf_mrl import HfMrlError, read_lattices, write_lattices
from hf_mrl.lattices import Edge, Lattice, LatticeToken, Morpheme, format_lattice


def random_token(random):
    """Any acyclic graph, with its inner nodes numbered in any order."""
    last = random.randint(1, 5)
    nodes = [0, *random.sample(range(1, last), last - 1), last]
    pairs = [(0, last), *(sorted(random.sample(range(last + 1), 2)) for _ in range(random.randrange(9)))]
    edges = [Edge(nodes[a], nodes[b], Morpheme(f"w{n}", None, "X")) for n, (a, b) in enumerate(pairs)]
    return LatticeToken(random.choice(["a", "#", "10 000", "1-2"]), 0, last, edges)


def brute_force(token, node=0):
    if node == token.target:
        return [()]
    return [
        (e.morpheme, *rest) for e in token.edges if e.source == node for rest in brute_force(token, e.target)
    ]


def test_paths_and_dead_edges_agree_with_brute_force():
    random = Random(0)
    for _ in range(500):
        token = random_token(random)
        expected = brute_force(token)
        assert (token.paths(), token.count_paths()) == (expected, len(expected))
        assert token.count_dead_edges() == len(token.edges) - len({m for path in expected for m in path})


def test_the_formats_convert_to_each_other(tmp_path):
    random = Random(1)
    lattices = [Lattice([random_token(random) for _ in range(random.randint(1, 4))]) for _ in range(100)]
    write_lattices(lattices, first := tmp_path / "first.conllul.gz")
    write_lattices(read_lattices(first), tmp_path / "spmrl", format="spmrl", tokens=tmp_path / "tokens")
    converted = list(read_lattices(tmp_path / "spmrl", tokens=tmp_path / "tokens"))
    assert [x.paths() for x in converted] == [x.paths() for x in lattices]
    assert [format_lattice(x, format="conllul") for x in converted] == list(map(format_lattice, lattices))


@pytest.mark.parametrize("text", [HEBLEX, SPMRL_GOLD])
def test_reading_and_writing_changes_nothing(tmp_path, text):
    assert "".join(map(format_lattice, read_lattices(save(tmp_path, "in", text)))) == text


def test_a_chosen_path_is_written_with_its_nodes_renumbered(tmp_path):
    lattice = next(read_lattices(save(tmp_path, "in", HEBLEX)))
    chosen = lattice.with_path(paths[-1] for paths in lattice.paths())
    expected = "0 1 בצל בצל NOUN NOUN Gender=Fem|Gender=Masc 1\n1 2 ירוק _ ADJ ADJ _ 2"
    assert format_lattice(chosen, format="spmrl") == tabbed(expected)
    with pytest.raises(HfMrlError, match=r"in:3: the token 'בצל' has several paths"):
        lattice.only_path()


def test_too_many_paths_are_refused_before_they_are_listed(tmp_path):
    rows = [f"{node} {node + 1} {form} _ X _ _ _ _" for node in range(200) for form in "ab"]
    (lattice,) = read_lattices(save(tmp_path, "in", tabbed("\n".join(["0-200 huge _", *rows]))))
    assert lattice.tokens[0].count_paths() == 2**200
    with pytest.raises(HfMrlError, match="in:1: the token 'huge' has more than a trillion paths"):
        lattice.paths()


def test_a_path_may_be_longer_than_the_recursion_limit():
    assert len(LatticeToken.from_path("a", [Morpheme("a")] * 5000).paths()[0]) == 5000


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = save(tmp_path, "out", SPMRL_TOKENS)
    with pytest.raises(HfMrlError, match="cannot hold a tab"):
        write_lattices([Lattice([LatticeToken.from_path("a\tb", [Morpheme("a")])])], path)
    assert path.read_text(encoding="utf-8") == SPMRL_TOKENS


def layered(*widths):
    edges = [
        Edge(node, node + 1, Morpheme(f"w{n}")) for node, width in enumerate(widths) for n in range(width)
    ]
    return LatticeToken("a", 0, len(widths), edges, line=7)


@pytest.mark.parametrize("tokens", [[layered(10, 10, 10, 10)] * 50, [layered(100, 100, *[1] * 500)]])
def test_the_paths_of_a_sentence_are_bounded_together(tokens):
    with pytest.raises(HfMrlError, match=r"big:7: at the token 'a', .* limit of [\d,]+ words"):
        Lattice(tokens, file="big").paths()
    assert len(Lattice([layered(10, 10, 10, 10)]).paths()[0]) == 10_000
