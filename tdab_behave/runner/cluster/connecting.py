"""Reaching the scheduler. TLS and the other details come from Dask's own configuration."""

import asyncio
import time
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, Security

from tdab_behave.errors import Refusal

_FIRST_SECONDS = 5.0
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"


def patience() -> float:
    """How long a silent worker, or a cluster that has lost all of its workers, is waited for."""
    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


async def connected(address: str) -> tuple[Any, dict[str, int]]:
    """The client, and each worker's number of threads."""
    seconds = min(_FIRST_SECONDS, patience())
    try:
        if address.startswith("tls://") and Security().get_connection_args("client")["ssl_context"] is None:  # type: ignore[no-untyped-call]
            raise Refusal(f"{address} needs certificates. Name them in Dask's settings {_TLS_SETTINGS}.")
        # Given an address, a client listens on nothing and connects to the scheduler alone.
        client: Any = await Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, timeout=seconds, set_as_default=False, direct_to_workers=False
        )
    except Refusal:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        raise Refusal(
            f"no Dask scheduler could be reached at {address}: {str(cause) or 'it gave no answer'}. "
            f"Check the address, and whether it takes {'tcp' if address.startswith('tls://') else 'tls'}://"
            f"{' or other certificates' * address.startswith('tls://')}."
        ) from None
    give_up = time.monotonic() + seconds
    while not (workers := await workers_of(client)):
        if time.monotonic() > give_up:
            await client.close()
            raise Refusal(f"the scheduler at {address} has no workers. Start one with: dask worker {address}")
        await asyncio.sleep(0.1)
    return client, workers


async def workers_of(client: Any) -> dict[str, int]:
    """A scheduler that has gone has none."""
    try:
        return dict(await asyncio.wait_for(client.nthreads(), patience()))
    except Exception:
        return {}
