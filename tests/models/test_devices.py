"""Choosing a device, beside a GPU that is only pretended."""

import ctypes
import os
import sys
from types import SimpleNamespace

import pytest
import torch

from sdp_gnn import SdpError
from sdp_gnn.models.devices import choose_device
from sdp_gnn.models.runtimes import base
from tests.training import run

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """It computes, until it is given a `fault`."""
    state, ones = SimpleNamespace(fault=None), torch.ones

    def on_gpu(size, device):
        if state.fault:
            raise RuntimeError(f"{state.fault}\nAdvice for torch's developers")
        return ones(size)

    monkeypatch.setattr(torch, "ones", on_gpu)
    for name, answer in {"is_available": True, "device_count": 1, "set_device": None}.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "libtorch_cuda.so").touch()
    monkeypatch.setattr(base, "find_spec", lambda _: SimpleNamespace(origin=tmp_path / "a.py"))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(cuInit=lambda _: 0))
    return state


def test_a_usable_gpu_is_taken_and_its_lstms_run_in_float32(gpu):
    assert (choose_device("auto").type, base.has_gpu()) == ("cuda", True)
    assert not torch.backends.cudnn.allow_tf32


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over(gpu, caplog):
    gpu.fault = NO_KERNELS
    assert (choose_device("auto").type, base.has_gpu()) == ("cpu", False)
    assert f"({NO_KERNELS}), so the CPU is used." in caplog.text
    with pytest.raises(SdpError, match=f"{NO_KERNELS}.* Install a torch"):
        choose_device("cuda")


TELEMETRY = """
import os, sys
from sdp_gnn import load

assert "onnxruntime" not in sys.modules
print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
load(device="cpu", backend="onnx").parse("It works.")
"""


def test_a_parse_stores_no_device_id_for_onnx_runtimes_telemetry(tmp_path):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    assert run(sys.executable, "-c", TELEMETRY, env=env | {"HOME": str(tmp_path)}).stdout == "1\n"
    assert list(tmp_path.iterdir()) == []
