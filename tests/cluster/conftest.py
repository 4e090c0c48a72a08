import socket

import pytest

from tests.cluster.support.control_plane import control_plane
from tests.cluster.support.kubelet import running_kubelet
from tests.cluster.support.network import BRIDGE, name_server
from tests.cluster.support.programs import run
from tests.cluster.support.release import Release

OPERATOR_KINDS = ("ServiceMonitor", "PodMonitor", "PrometheusRule")
_LOG_LINES = 12
_KUBELET = pytest.StashKey()


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    if BRIDGE not in dict(socket.if_nameindex()).values():
        pytest.fail("these tests need a network of their own: run them with scripts/test-cluster")
    with control_plane(tmp_path_factory.mktemp("control-plane")) as api, name_server(api):
        for kind in OPERATOR_KINDS:
            api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", _definition(kind))
        run("kubectl", "--kubeconfig", api.kubeconfig, "wait", "--for=condition=Established", "crd", "--all")
        yield api


@pytest.fixture(scope="session")
def kubelet(api, tmp_path_factory, pytestconfig):
    with running_kubelet(api, tmp_path_factory.mktemp("pods")) as kubelet:
        pytestconfig.stash[_KUBELET] = kubelet
        yield kubelet


@pytest.fixture(scope="module")
def namespace(request, api, kubelet, tiny_model):
    """A release that is yet to be installed, in a namespace named after the test module."""
    release = Release(api, kubelet, request.path.stem.replace("_", "-"))
    release.add_model(tiny_model)
    yield release
    release.uninstall()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (kubelet := item.config.stash.get(_KUBELET, None)):
        for pod in kubelet.pods():
            if pod.namespace == item.path.stem.replace("_", "-") and pod.log_file.exists():
                lines = pod.log_file.read_text().splitlines()[-_LOG_LINES:]
                report.sections.append((f"pod {pod.name}", "\n".join(lines)))
    return report


def _definition(kind):
    """The Prometheus operator is not installed, so its kinds are declared here, with no schema."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
