import contextlib

import pytest
from browsing import browser, show
from live_games import Client, open_socket

from outwit import tools

__all__ = ["browser", "show"]


@pytest.fixture
def serve():
    """Gives a world a workbench and one client of it."""
    with contextlib.ExitStack() as stack:

        def serve(world):
            bench = stack.enter_context(tools.live(world))
            return bench, Client(bench, stack.enter_context(open_socket(bench.url)))

        yield serve
