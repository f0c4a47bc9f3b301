try:
    from hf_mrl import CatsConfig, CatsForSegmentation, CatsProcessor
except ModuleNotFoundError as error:
    raise ImportError("install hf_mrl from the project's checkout or git URL") from error

__all__ = ["CatsConfig", "CatsForSegmentation", "CatsProcessor"]
