"""A real Prometheus, configured from a release's monitors as the operator would configure it."""

import json
import re
from contextlib import contextmanager

import requests
import yaml

from tests.cluster.support.chart import of_kind
from tests.cluster.support.programs import PATIENCE, daemon, eventually

_ADDRESS = "127.0.0.1:9090"
_META = "__meta_kubernetes_"


def ask(path, **parameters):
    response = requests.get(f"http://{_ADDRESS}/api/v1/{path}", params=parameters, timeout=PATIENCE)
    response.raise_for_status()
    return response.json()["data"]


def query(expression):
    return ask("query", query=expression)["result"]


@contextmanager
def running_prometheus(release, folder):
    manifests = list(filter(None, yaml.safe_load_all(release.helm("get manifest"))))
    (rules,) = of_kind(manifests, "PrometheusRule")
    monitors = of_kind(manifests, "ServiceMonitor") + of_kind(manifests, "PodMonitor")
    config = {"rule_files": ["rules.yaml"], "scrape_configs": [_scraping(release, each) for each in monitors]}
    (folder / "rules.yaml").write_text(json.dumps(rules["spec"]))
    (folder / "prometheus.yaml").write_text(json.dumps(config))
    with daemon(
        folder / "log",
        "prometheus",
        f"--config.file={folder}/prometheus.yaml",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address={_ADDRESS}",
    ):
        eventually(lambda: query("1"), "Prometheus", ignoring=OSError)
        yield


def _scraping(release, monitor):
    spec = monitor["spec"]
    if monitor["kind"] == "ServiceMonitor":
        role, selected, port, (endpoint,) = "endpoints", "service", "endpoint_port_name", spec["endpoints"]
    else:
        role, selected, port, (endpoint,) = (
            "pod",
            "pod",
            "pod_container_port_name",
            spec["podMetricsEndpoints"],
        )
    wanted = {port: endpoint["port"]} | {
        f"{selected}_label_{_identifier(name)}": value
        for name, value in spec["selector"]["matchLabels"].items()
    }
    labels = {"namespace": "namespace", "pod": "pod_name", "service": "service_name"}
    discovery = {"role": role, "kubeconfig_file": str(release.api.kubeconfig)}
    return {
        "job_name": monitor["metadata"]["name"],
        "scrape_interval": endpoint["interval"],
        "honor_labels": endpoint["honorLabels"],
        "kubernetes_sd_configs": [discovery | {"namespaces": {"names": [release.namespace]}}],
        "relabel_configs": [
            *(
                {"action": "keep", "source_labels": [_META + name], "regex": is_}
                for name, is_ in wanted.items()
            ),
            *({"source_labels": [_META + source], "target_label": name} for name, source in labels.items()),
            *(
                {"source_labels": each["sourceLabels"], "target_label": each["targetLabel"]}
                for each in endpoint["relabelings"]
            ),
        ],
    }


def _identifier(name):
    return re.sub(r"\W", "_", name)
