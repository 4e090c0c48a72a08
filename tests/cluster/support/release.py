"""One installation of the chart, in a namespace of its own."""

import json
import shutil

import grpc
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.cluster.support.chart import CHART, merged
from tests.cluster.support.kubelet import claims_folder
from tests.cluster.support.programs import PATIENCE, ProgramError, eventually, run
from tests.cluster.support.sandbox import decoded
from tests.support.processes import gscore

MODELS_CLAIM = "gscore-models"
# The default model is too large for tests, and no DNS cache here needs waiting out.
_TEST_VALUES = {
    "embedding": {
        "model": "/models/tiny",
        "modelClaim": MODELS_CLAIM,
        "env": {"GSCORE_EMBEDDING_PRECISION": "float32"},
    },
    "shutdown": {"delaySeconds": 2},
}
# It polls. The default strategy can notice a ready release a minute late on this control plane.
_WAIT = ("--wait=legacy", "--timeout", f"{PATIENCE}s")


class Release:
    def __init__(self, api, kubelet, namespace):
        self.api = api
        self.namespace = namespace
        self.values = {}
        self.authority = None
        """The file of the certificate authority, if the release speaks TLS."""
        self.address = f"gscore.{namespace}.svc:50051"
        self._kubelet = kubelet
        create_namespace(api, namespace)
        claim = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
        self.create("persistentvolumeclaims", MODELS_CLAIM, spec=claim)
        volume = {
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Ti"},
            "claimRef": {"namespace": namespace, "name": "gscore-data"},
            "hostPath": {"path": str(claims_folder(kubelet.folder, namespace) / "gscore-data")},
        }
        api.post("/api/v1/persistentvolumes", {"metadata": {"name": namespace}, "spec": volume})

    def create(self, resource, name, **fields):
        self.api.post(
            f"/api/v1/namespaces/{self.namespace}/{resource}", {"metadata": {"name": name}} | fields
        )

    def add_model(self, folder):
        shutil.copytree(
            folder, claims_folder(self._kubelet.folder, self.namespace) / MODELS_CLAIM / folder.name
        )

    def helm(self, command, *arguments, stdin=None):
        cluster = ("--kubeconfig", self.api.kubeconfig, "--namespace", self.namespace)
        return run("helm", *cluster, *command.split(), "gscore", *arguments, stdin=stdin)

    def kubectl(self, *arguments):
        return run("kubectl", "--kubeconfig", self.api.kubeconfig, "--namespace", self.namespace, *arguments)

    def install(self, *values):
        self.values = merged(_TEST_VALUES, *values)
        self.helm("install", CHART, *_WAIT, "-f", "-", stdin=json.dumps(self.values))
        self.settle()

    def upgrade(self, changes):
        """The changes are to the values of the install."""
        self.helm("upgrade", CHART, *_WAIT, "-f", "-", stdin=json.dumps(merged(self.values, changes)))
        self.settle()

    def roll_back(self):
        self.helm("rollback", *_WAIT)
        self.settle()

    def uninstall(self):
        self.helm("uninstall", "--no-hooks")
        eventually(lambda: not any(map(self._is_serving, self.all_pods())), "the pods to stop")

    def settle(self):
        """Waits until the pods that are being replaced have gone."""
        eventually(
            lambda: not any(pod.deleted.is_set() and pod.is_alive() for pod in self.all_pods()),
            "old pods to stop",
        )

    def all_pods(self):
        return [pod for pod in self._kubelet.pods() if pod.namespace == self.namespace]

    def pods(self, component):
        """Those that are ready."""
        return [pod for pod in self.all_pods() if pod.component == component and self._is_serving(pod)]

    def tokens(self):
        return decoded(self.api.get(f"/api/v1/namespaces/{self.namespace}/secrets/gscore-tokens"))

    def channel(self):
        """A channel that retries nothing, so that every failure shows."""
        if self.authority:
            return grpc.secure_channel(
                self.address, grpc.ssl_channel_credentials(self.authority.read_bytes())
            )
        return grpc.insecure_channel(self.address)

    def eval(self, *arguments):
        """`gscore eval` as an admin. Returns what it prints."""
        env = {"GSCORE_SERVER": self.address, "GSCORE_TOKEN": self.tokens()["admin-tokens"]}
        done = gscore("eval", *arguments, env=env | {"GSCORE_TLS_CA": self.authority or ""})
        if done.returncode:
            raise ProgramError(done.stdout + done.stderr)
        return done.stdout.strip()

    @staticmethod
    def _is_serving(pod):
        return pod.ready_since and pod.is_alive()


def create_namespace(api, name):
    """The API server refuses pods there that break the restricted Pod Security Standard."""
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    api.post("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
    for made in ("serviceaccounts/default", "configmaps/kube-root-ca.crt"):
        path = f"/api/v1/namespaces/{name}/{made}"
        eventually(lambda path=path: api.get(path), "the controllers", ignoring=requests.HTTPError)


def metric(pod, name, **labels):
    """The sum of a pod's samples that have these labels."""
    text = requests.get(f"http://{pod.address}:9090/metrics", timeout=PATIENCE).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())
