"""etcd, the API server and the controller manager."""

import json
import secrets
from contextlib import ExitStack, contextmanager

import requests

from tests.cluster.support.network import NODE_ADDRESS
from tests.cluster.support.programs import daemon, eventually, run

API_PORT = 6443
_URL = f"https://{NODE_ADDRESS}:{API_PORT}"
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "Metadata", "verbs": ["create"], "resources": [{"group": "batch", "resources": ["jobs"]}]}
    ],
}


class Api:
    """The API server's REST interface, as its administrator."""

    def __init__(self, folder, token):
        self.kubeconfig = folder / "kubeconfig"
        self.audit_log = folder / "audit.jsonl"
        self.certificate = folder / "apiserver.crt"
        self._token = token
        self._session = requests.Session()
        self.kubeconfig.touch(0o600)
        cluster = {"server": _URL, "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        self.kubeconfig.write_text(json.dumps(config))

    def request(self, method, path, body=None, **options):
        content_type = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        response = self._session.request(
            method, _URL + path, json=body, headers=headers, verify=str(self.certificate), **options
        )
        if not response.ok:
            raise requests.HTTPError(f"{method} {path}: {response.text}", response=response)
        return response

    def get(self, path):
        return self.request("GET", path).json()

    def post(self, path, body):
        return self.request("POST", path, body).json()

    def list(self, path, selector=""):
        return self.request("GET", path, params={"labelSelector": selector}).json()["items"]

    def watch(self, path):
        events = self.request("GET", path, params={"watch": "true", "timeoutSeconds": 86400}, stream=True)
        return map(json.loads, events.iter_lines(chunk_size=None))


@contextmanager
def control_plane(folder):
    token = secrets.token_hex(16)
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
    signing_key = folder / "service-accounts.key"
    run("openssl", "genrsa", "-out", signing_key, "2048")
    api = Api(folder, token)
    with ExitStack() as stack:

        def start(program, **flags):
            options = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
            stack.enter_context(daemon(folder / f"{program}.log", program, *options))

        # /run is in memory, so a busy disk cannot time out the control plane.
        start("etcd", data_dir="/run/etcd")
        start(
            "kube-apiserver",
            etcd_servers="http://127.0.0.1:2379",
            bind_address=NODE_ADDRESS,
            advertise_address=NODE_ADDRESS,
            secure_port=API_PORT,
            cert_dir=folder,
            token_auth_file=folder / "tokens.csv",
            authorization_mode="RBAC",
            service_account_issuer="https://kubernetes.default.svc",
            service_account_key_file=signing_key,
            service_account_signing_key_file=signing_key,
            service_cluster_ip_range="10.96.0.0/24",
            audit_policy_file=folder / "audit-policy.json",
            audit_log_path=api.audit_log,
            watch_cache="false",  # the cache needs a later etcd than conda-forge has
        )
        eventually(lambda: api.request("GET", "/readyz"), "the API server", ignoring=OSError)
        start(
            "kube-controller-manager",
            kubeconfig=api.kubeconfig,
            secure_port=0,
            leader_elect="false",
            root_ca_file=api.certificate,
            controllers="*,-node-lifecycle-controller,-serviceaccount-token-controller",
            horizontal_pod_autoscaler_sync_period="2s",
        )
        yield api
