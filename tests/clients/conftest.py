import pytest

from support.service import running


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("service"), verification_ttl=900) as service:
        yield service
