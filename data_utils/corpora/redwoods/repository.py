"""Reading treebanked items from a git clone of delph-in/erg, bare or not."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from delphin import tsdb
from delphin.exceptions import PyDelphinException

from sdp_gnn.data_utils.errors import SdpError

_PROFILE_FILES = ("relations", "item.gz", "parse.gz", "result.gz", "tree.gz")
_CLONE = "Run `git clone https://github.com/delph-in/erg`, with its tags, and give that folder."


class ConversionError(Exception):
    """An item has no usable graph. The message names the reason."""


@dataclass(frozen=True)
class Item:
    """A treebanked sentence as a profile stores it."""

    id: str
    text: str
    tokens: str
    derivation: str
    mrs: str


@dataclass(frozen=True)
class Repository:
    clone: Path
    revision: str

    def text(self, path: str, revision: str) -> str:
        if (content := self._file(revision, path)) is None:
            raise SdpError(f"{self.clone} has no {path} at the revision {revision}. {_CLONE}")
        return content.decode(errors="replace")

    def profile(self, name: str) -> list[Item] | None:
        """The items with an accepted analysis, or None if the clone lacks the profile."""
        with TemporaryDirectory() as folder:
            for file in _PROFILE_FILES:
                content = self._file(self.revision, f"tsdb/gold/{name}/{file}")
                if content is None:
                    return None
                Path(folder, file).write_bytes(content)
            try:
                return _accepted_items(tsdb.Database(folder))
            except (PyDelphinException, OSError, EOFError, LookupError, ValueError) as error:
                raise SdpError(
                    f"{self.clone}: the profile tsdb/gold/{name} is damaged ({error}). "
                    f"Clone the repository again, or add --skip {name}."
                ) from error

    def _file(self, revision: str, path: str) -> bytes | None:
        command = ["git", "-C", str(self.clone), "cat-file", "blob", f"{revision}:{path}"]
        offline = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
        try:
            result = subprocess.run(command, capture_output=True, env=offline, check=False)
        except FileNotFoundError as error:
            raise SdpError("Reading the clone needs git. Install it and try again.") from error
        return result.stdout if result.returncode == 0 else None


def _accepted_items(database: tsdb.Database) -> list[Item]:
    def rows(table: str, *columns: str) -> list[list[str]]:
        records = database.select_from(table, columns)
        return [[str(value or "") for value in record] for record in records]

    texts = dict(rows("item", "i-id", "i-input"))
    states = dict(rows("tree", "parse-id", "t-active"))
    inputs = {
        parse: (item, texts[item], tokens)
        for parse, item, tokens in rows("parse", "parse-id", "i-id", "p-input")
    }
    return [
        Item(*inputs[parse], derivation, mrs)
        for parse, derivation, mrs in rows("result", "parse-id", "derivation", "mrs")
        if states.get(parse) == "1"
    ]
