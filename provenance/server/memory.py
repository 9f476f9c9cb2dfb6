"""Keeping a long-running server's memory flat."""

import ctypes
import os
import sys


def limit_kernel_caches() -> None:
    """Call it before the model first runs.

    In bfloat16 on a CPU, torch keeps a compiled kernel for each matrix shape, in two caches of 1,024. Every prompt
    length is a new shape, so they would grow by hundreds of MB. This many still hold those of every batch size.
    """
    for name in "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY":
        os.environ.setdefault(name, "192")


def release_free_memory() -> None:
    """Batches of ever-changing shape leave holes in the heap, which glibc keeps unless it is told."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
