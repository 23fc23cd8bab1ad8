"""Where a named model is: in a folder, in the package, or on the Hugging Face Hub."""

import re
from pathlib import Path
from typing import Any

from sdp_gnn.data_utils.errors import SdpError, first_line
from sdp_gnn.models.storage.files import DESCRIPTION, LICENCES, PARTS

ENGLISH = "english"
BUNDLED = Path(__file__).parents[1] / ENGLISH
_HUB_NAME = re.compile(r"hf:/+([^/@]+/[^/@]+)(?:@(.+?))?/?", re.I)  # a `Path` keeps only one slash


def locate(name: Any) -> Path:
    """The folder of a named model, downloaded first if it is on the Hub. `english` is the bundled
    model, unless the working directory has a model folder of that name."""
    if name is None or (str(name) == ENGLISH and not Path(name, DESCRIPTION).exists()):
        return BUNDLED
    if not re.match(r"(hf|https?):/", str(name), re.I):
        return Path(name)
    if not (found := _HUB_NAME.fullmatch(str(name))):
        raise SdpError(f"{name} names no model. Write hf://OWNER/NAME or hf://OWNER/NAME@REVISION.")
    folder = _snapshot(str(name), repository=found[1], revision=found[2])
    if not (folder / DESCRIPTION).is_file():
        raise SdpError(
            f"{name} holds no model of sdp-gnn ({DESCRIPTION} is missing). Give a repository with "
            "the files that `sdp train --out` or `Model.save` wrote at its top."
        )
    return folder


def _snapshot(name: str, *, repository: str, revision: str | None) -> Path:
    """Download the model's own files, and nothing else from its repository."""
    from huggingface_hub import constants, snapshot_download

    patterns = [pattern for part in (*PARTS, LICENCES) for pattern in (part, f"{part}/*")]
    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
    except Exception as error:  # a broken connection raises the HTTP client's or Xet's errors
        if constants.HF_HUB_OFFLINE and isinstance(error, OSError):
            raise SdpError(
                f"{name} is not in the cache {constants.HF_HUB_CACHE}, and HF_HUB_OFFLINE forbids "
                "downloads. Check its name and revision, or unset that variable."
            ) from error
        raise SdpError(
            f"{name}: cannot get the model ({first_line(error)}). Check its name, its revision and "
            "the connection, or run `hf auth login` if it is private."
        ) from error
