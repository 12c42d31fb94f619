import pytest

from support.service import run_service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with run_service(tmp_path_factory.mktemp("service"), verification_ttl=900) as service:
        yield service
