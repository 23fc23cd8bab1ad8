"""`sdp doctor`"""

import platform
from importlib import metadata, util

from sdp_gnn.data_utils.files.workers import count_threads

PACKAGES = "sdp-gnn torch dgl transformers onnxruntime onnx networkx matplotlib wandb"


def doctor() -> None:
    """Report the installed versions, the devices, and the back end that each device will use."""
    from sdp_gnn.models.runtimes.base import has_gpu

    rows = {"Python": platform.python_version(), "system": platform.platform()}
    for name in PACKAGES.split():
        rows[name] = next((x.version for x in metadata.distributions(name=name)), "not installed")
    rows |= _devices() if util.find_spec("torch") else {}
    on_cpu = f"onnx, {count_threads()} thread(s)"
    rows["exported models"] = f"torch; with --device cpu, {on_cpu}" if has_gpu() else on_cpu
    for name, value in rows.items():
        print(f"{name:<16}{value}")


def _devices() -> dict[str, str]:
    import torch

    from sdp_gnn.data_utils.graphs.dgl_import import why_not_dgl
    from sdp_gnn.models.devices import choose_device, choose_precision, why_not_gpu

    rows, capability = {}, torch.backends.cpu.get_cpu_capability()
    names = {torch.device("cpu"): f"{torch.get_num_threads()} thread(s), {capability}"}
    for index in range(torch.cuda.device_count()):
        names[torch.device("cuda", index)] = torch.cuda.get_device_name(index)
    for device, name in names.items():
        if device.type == "cuda" and (obstacle := why_not_gpu(device)):
            rows[str(device)] = f"{name}; this torch cannot compute on it ({obstacle})"
            continue
        obstacle = why_not_dgl(device)
        backend = f"torch, since {obstacle}" if obstacle else "dgl"
        precision = choose_precision("auto", device)
        rows[str(device)] = f"{name}; trains in {precision}; back end: {backend}"
    if not torch.cuda.is_available():
        rows["cuda"] = "no GPU found" if torch.version.cuda else "this torch was built without it"
    return rows | {"default device": str(choose_device("auto"))}
