import pytest

from compiling import cc, folder, program  # noqa: F401


@pytest.fixture
def connect():
    """connect(server) gives the shorthand of stubs.py for it."""
    from stubs import Npu
    channels = []

    def to(server, **options):
        channels.append(server.channel())
        return Npu(channels[-1], **options)
    yield to
    for channel in channels:
        channel.close()


@pytest.fixture
def api(server, connect):
    return connect(server)
