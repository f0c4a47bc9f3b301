"""Corpora as `datasets` objects: UD, SPMRL, CoNLL-UL and NEMO."""
