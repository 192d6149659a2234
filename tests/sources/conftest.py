import pytest


@pytest.fixture(autouse=True)
def no_instance_metadata(monkeypatch):
    """With no credentials, a cloud's SDK would ask the machine's metadata address for some."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
