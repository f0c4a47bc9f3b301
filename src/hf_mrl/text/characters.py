"""The former home of `nfc`."""

from hf_mrl.text.normalizer import nfc as nfc
