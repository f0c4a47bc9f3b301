"""The parts of the splitter: its rules, and how a treebank adjusts them."""
