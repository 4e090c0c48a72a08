"""Renders the chart, with no cluster."""

import json

import yaml

from tests.cluster.support.programs import run
from tests.support.data import ROOT

CHART = ROOT / "deploy" / "helm" / "gscore"
PRODUCTION = yaml.safe_load((CHART / "values-production.yaml").read_text())


def merged(*layers):
    """Values in which later layers override earlier ones, as in Helm."""
    values = {}
    for layer in layers:
        for key, value in layer.items():
            values[key] = merged(values.get(key, {}), value) if isinstance(value, dict) else value
    return values


def render(values, name="gscore", namespace="default"):
    text = run("helm", "template", name, CHART, "--namespace", namespace, "-f", "-", stdin=json.dumps(values))
    return [manifest for manifest in yaml.safe_load_all(text) if manifest]


def of_kind(manifests, kind):
    return [manifest for manifest in manifests if manifest["kind"] == kind]


def job_templates(manifests):
    """The Jobs that the orchestrator makes, by kind of evaluation."""
    files = {name: text for each in of_kind(manifests, "ConfigMap") for name, text in each["data"].items()}
    return {
        kind: json.loads(files[f"{kind}.json"]) for kind in ("run", "submission") if f"{kind}.json" in files
    }


def pod_templates(manifests):
    """Every kind of pod that the release can run, by name."""
    owners = [each["spec"] for kind in ("Deployment", "Job") for each in of_kind(manifests, kind)]
    owners += [each["spec"]["jobTemplate"]["spec"] for each in of_kind(manifests, "CronJob")]
    pods = [owner["template"] for owner in owners] + of_kind(manifests, "Pod")
    by_component = {pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in pods}
    return by_component | {kind: job["spec"]["template"] for kind, job in job_templates(manifests).items()}
