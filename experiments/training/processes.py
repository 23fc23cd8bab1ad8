"""Coordinating the processes that `torchrun` starts. Without it, the team is one process."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

import torch
from torch import distributed

from sdp_gnn.data_utils.errors import SdpError

T = TypeVar("T")
LEADER_TIMEOUT = timedelta(hours=6)  # the others wait while the leader parses a whole corpus


class Team(NamedTuple):
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files, logs and talks to W&B."""
        return self.rank == 0

    def from_leader(self, work: Callable[[], T]) -> T:
        """The leader does the work, and everyone gets its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None]
        if self.leads:
            try:
                outcome = [work()]
            except SdpError as error:
                outcome = [error]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], SdpError):
            raise outcome[0]
        return outcome[0]

    def total(self, values: torch.Tensor) -> torch.Tensor:
        if self.size > 1:
            distributed.all_reduce(values)
        return values


@contextmanager
def join_team(device: torch.device) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    backend = "nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, timeout=LEADER_TIMEOUT)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
