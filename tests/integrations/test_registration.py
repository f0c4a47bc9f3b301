import pytest
from support.processes import run_python

CHECK = """
from transformers import AutoConfig, AutoModel
from transformers.pipelines import get_supported_tasks
assert type(AutoModel.from_config(AutoConfig.for_model("cats"))).__name__ == "CatsForSegmentation"
assert type(AutoConfig.for_model("ptrnet")).__name__ == "PtrNetConfig"
assert "morphological-analysis" in get_supported_tasks()
"""


@pytest.mark.parametrize(
    "imports",
    [
        "import hf_mrl, importlib.util; importlib.util.find_spec('transformers')",
        "from transformers import pipeline; import hf_mrl",
        "import transformers, hf_mrl",
        "import hf_mrl.models.base",
        "import hf_mrl.integrations.pipeline",
    ],
)
def test_any_order_of_imports_registers_everything(imports):
    run_python("-c", imports + CHECK)


def test_finding_and_loading_import_no_heavy_library():
    script = "import sys, hf_mrl; hf_mrl.load; print(*sys.modules)"
    imported = run_python("-c", script, fresh=True).stdout.split()
    assert {"torch", "transformers", "huggingface_hub"}.isdisjoint(imported)


def test_training_imports_neither_datasets_nor_evaluate_itself():
    script = "import sys; sys.modules |= dict.fromkeys(['datasets', 'evaluate']); import hf_mrl; "
    run_python("-c", script + "hf_mrl.prepare_cats, hf_mrl.prepare_ptrnet")
