"""Slow work, off the thread that draws."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from textual.widget import Widget

from provenance.errors import ProvenanceError

Result = TypeVar("Result")


def in_background(
    owner: Widget,
    work: Callable[[], Result],
    done: Callable[[Result], object],
    failed: Callable[[str], object] | None = None,
    group: str = "load",
) -> None:
    """Run `work` in a thread and hand its result to `done`, unless later work of the same group has replaced it."""

    async def supervise() -> None:
        try:
            result = await asyncio.to_thread(work)
        except Exception as error:  # noqa: BLE001 (a fault in one task must not cost the auditor their place)
            unexpected = f"Something unexpected went wrong ({type(error).__name__}: {error}); please report it."
            message = str(error) if isinstance(error, ProvenanceError) else unexpected
            if failed:
                failed(message)
            else:
                owner.notify(message, severity="error")
        else:
            done(result)

    owner.run_worker(supervise, group=group, exclusive=True)  # type: ignore[arg-type]
