import gc


def pytest_collection_finish():
    """Every full collection would walk the millions of objects that torch and transformers are made of."""
    gc.freeze()
