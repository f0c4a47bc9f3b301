"""The systems of the CATS paper, as it describes them and without our additions."""
