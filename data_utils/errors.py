"""Errors that the user can correct."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory")  # torch's words


class SdpError(Exception):
    """A mistake in the user's files or arguments. The message gives the place and the remedy."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> SdpError:
    """The error for a misspelt name, which lists the valid ones."""
    choices = list(valid)
    closest = get_close_matches(name, choices, n=1)
    hint = f" Did you mean '{closest[0]}'?" if closest else ""
    return SdpError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(choices)}.")


def check_name(kind: str, name: str | None, valid: Collection[str], optional: bool = False) -> None:
    """Refuse a name that is not among the valid ones. An `optional` name may be None."""
    if name not in valid and not (optional and name is None):
        raise unknown_name(kind, str(name), valid)


def plain_message(error: BaseException) -> str | None:
    """The cause and the remedy, unless the fault is the program's own."""
    if isinstance(error, OSError):
        return f"{error}. Check the paths, and the free space on the disk."
    if isinstance(error, ModuleNotFoundError):
        return f"{error}. To install all that sdp-gnn needs, run `pip install .` in its clone."
    by_torch = isinstance(error, RuntimeError) and _OUT_OF_MEMORY.search(str(error))
    if by_torch or isinstance(error, MemoryError):
        return "Out of memory. Lower the model's sizes, train.batch_megabytes or train.max_length."
    return str(error) if isinstance(error, SdpError) else None


def first_line(error: Exception) -> str:
    """What a library's error says, to be quoted within a sentence of ours."""
    return (str(error).strip() or repr(error)).splitlines()[0].rstrip(". ")


class DamagedFileError(SdpError):
    """A file is cut short, or is not of the kind that its name says."""


@contextmanager
def reporting_damage(path: object, remedy: str) -> Iterator[None]:
    """Report any fault in reading a file as its damage. Each decoder has its own exceptions."""
    try:
        yield
    except (SdpError, MemoryError):
        raise
    except Exception as error:
        reason = f"it lacks the key {error}" if isinstance(error, KeyError) else error
        raise SdpError(f"{path}: damaged or cut short ({reason}). {remedy}") from error
