"""The heads, which give words their fields. Each has a folder, with its numpy and torch halves apart."""

from hf_mrl.heads.entities import EntityHead
from hf_mrl.heads.head import Head
from hf_mrl.heads.lemmas import LemmaHead
from hf_mrl.heads.tags import TagHead
from hf_mrl.heads.trees import TreeHead

# In the order in which they run. A model has those that its training data can teach.
HEADS: list[type[Head]] = [TagHead, LemmaHead, TreeHead, EntityHead]
# The heads that a caller may skip, by the names that the caller knows.
SKIPPABLE: dict[str, type[Head]] = {"trees": TreeHead, "entities": EntityHead}
