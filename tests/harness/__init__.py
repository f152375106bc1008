"""What end-to-end tests, the demo and the benchmarks drive Hoist and the local warehouse with."""

from .hoist import Hoist, Reply
from .launch import RunningWarehouse
from .waiting import stays, wait_until
from .warehouse import SqlFailed, Warehouse

__all__ = ["Hoist", "Reply", "RunningWarehouse", "SqlFailed", "Warehouse", "stays", "wait_until"]
