import threading

import pytest
from support.model_server import chunk, ending, one_round, raw
from support.site import TEACHER, TOKEN, a_class


@pytest.fixture(autouse=True)
def answering(server):
    server.otherwise = one_round("calculate", {"expression": "12345 * 6789"})


@pytest.fixture
def gate():
    yield (event := threading.Event())
    event.set()


@pytest.fixture
def held(gate):
    """A reply that stops halfway until `gate` is set."""
    return raw(chunk(content="First half. "), gate, chunk(content="Second half."), *ending())


@pytest.fixture
def room(serve):
    """A class with its teacher, and the students Ann and Bo."""

    def open_room(model=None, hosting=None, **config):
        site = serve(model, hosting=hosting or a_class(), **config)
        site.teacher, site.ann, site.bo = site.client(TEACHER), site.client(TOKEN, "Ann"), site.client(TOKEN, "Bo")
        return site

    return open_room
