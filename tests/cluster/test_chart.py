"""What the chart renders and refuses. No pod runs here."""

import importlib
import json
import re
import tomllib

import pytest
import yaml
from pydantic_settings import BaseSettings

from gscore_embedding.settings import DEFAULT_MODEL
from gscore_orchestrator.settings import DEFAULT_PORTS
from tests.cluster.support.chart import (
    CHART,
    PRODUCTION,
    job_templates,
    merged,
    of_kind,
    pod_templates,
    render,
)
from tests.cluster.support.programs import ProgramError, run
from tests.cluster.support.release import create_namespace
from tests.support.data import ROOT

OPTIONS = {
    "image": {"prefix": "images.example/ml/gscore", "pullSecrets": ["pull"]},
    "models": {"config": '[[models]]\nname = "a"\nprovider = "openai"\n', "keys": {"OPENAI_API_KEY": "key"}},
    "tls": {"existingSecret": "certificate"},
    "embedding": {"mirror": "https://hub.example", "env": {"GSCORE_EMBEDDING_QUEUE_CHARS": 20_000_000}},
    "ngram": {"nodeSelector": {"pool": "cpu"}, "podAnnotations": {"team": "ml"}},
    "nightly": {"enabled": True, "questionSet": "nightly", "models": ["a"]},
    "ingress": {
        "className": "edge",
        "http": {"host": "gscore.example", "tlsSecret": "edge", "annotations": {"size": "64m"}},
        "grpc": {"host": "grpc.gscore.example"},
    },
    "networkPolicy": {"clients": [{"namespaceSelector": {"matchLabels": {"team": "ml"}}}]},
    "monitoring": {"labels": {"release": "prometheus"}},
}
VALUES = {
    "default": {},
    "production": PRODUCTION,
    "default with options": OPTIONS,
    "production with options": merged(PRODUCTION, OPTIONS),
}
LONGEST_NAME = "n" * 53


@pytest.fixture(scope="module", params=VALUES)
def manifests(request):
    return render(VALUES[request.param], LONGEST_NAME if "options" in request.param else "gscore", "strict")


@pytest.fixture(scope="module")
def validate(api):
    create_namespace(api, "strict")
    options = ["--namespace=strict", "--dry-run=server", "--validate=strict", "--warnings-as-errors"]
    return lambda manifests: run(
        "kubectl",
        "--kubeconfig",
        api.kubeconfig,
        "create",
        *options,
        "-f-",
        stdin=yaml.safe_dump_all(manifests),
    )


def test_strict_server_side_validation_passes(manifests, validate):
    variables = {
        each["name"]: each.get("value") for each in container(pod_templates(manifests)["orchestrator"])["env"]
    }
    jobs = [
        merged(job, {"metadata": {"name": variables["GSCORE_JOB_PREFIX"] + "0" * 20}})
        for job in job_templates(manifests).values()
    ]
    assert validate(manifests + jobs).count("created (server dry run)") == len(manifests + jobs)


def test_that_validation_catches_a_misspelt_field(validate):
    deployment = of_kind(render({}, namespace="strict"), "Deployment")[0]
    container(deployment["spec"]["template"])["readynessProbe"] = {}
    with pytest.raises(ProgramError, match="readynessProbe"):
        validate([deployment])


def test_the_code_reads_every_variable_that_the_chart_sets(manifests):
    rendered = {each["name"] for pod in pod_templates(manifests).values() for each in container(pod)["env"]}
    assert {name for name in rendered if name.startswith("GSCORE_")} <= variables_read()


def test_every_pod_is_locked_down_and_has_resources(manifests):
    for pod in pod_templates(manifests).values():
        assert pod["spec"]["enableServiceLinks"] is False
        assert container(pod)["securityContext"]["readOnlyRootFilesystem"] is True
        assert container(pod)["resources"]["requests"].keys() >= {"cpu", "memory"}
        assert "memory" in container(pod)["resources"]["limits"]


def test_each_pod_gets_only_the_secrets_that_it_needs():
    server = {"service-token", "all of certificate"}
    worker = {"service-token", "url", "ca.crt"}
    api_tokens = {"admin-tokens", "caller-tokens", "test-token", "nightly-token"}
    pods = pod_templates(render(VALUES["production with options"]))
    assert {name: secrets_of(pod) for name, pod in pods.items()} == {
        "orchestrator": server | worker | api_tokens | {"the cluster's API"},
        "embedding": server,
        "ngram": server,
        "mathparse": server,
        "submission": worker,
        "run": worker | {"all of gscore-provider-keys"},
        "migrate": {"url"},
        "nightly": {"nightly-token", "ca.crt"},
        "test": {"test-token", "ca.crt"},
    }


def test_without_jobs_the_orchestrator_has_the_provider_keys_and_no_role():
    manifests = render({"models": {"existingSecret": "keys"}, "tokens": {"existingSecret": "ours"}})
    secrets = secrets_of(pod_templates(manifests)["orchestrator"])
    assert "all of keys" in secrets
    assert "the cluster's API" not in secrets
    assert of_kind(manifests, "Role") == of_kind(manifests, "Secret") == []


@pytest.mark.parametrize("has_judge", [True, False])
def test_whatever_scores_gets_the_keys_only_if_there_is_a_judge(has_judge):
    config = '[judge]\nmodel = "j"\nprovider = "deepseek"' if has_judge else "[[models]]"
    values = {"models": {"config": config, "existingSecret": "keys"}, "database": {"existingSecret": "db"}}
    pods = pod_templates(render(values))
    for name in ("orchestrator", "submission"):
        assert ("all of keys" in secrets_of(pods[name])) == has_judge


def test_the_network_policies_let_through_only_what_is_needed():
    manifests = render(VALUES["production with options"])
    pods = pod_templates(manifests)

    def selects(selector, pod):
        return selector["matchLabels"].items() <= pod["metadata"]["labels"].items()

    reachable = {
        (source, target, port["port"])
        for policy in of_kind(manifests, "NetworkPolicy")
        for target in pods
        if selects(policy["spec"]["podSelector"], pods[target])
        for rule in policy["spec"]["ingress"]
        for port in rule["ports"]
        for peer in rule["from"]
        for source in pods
        if "podSelector" in peer and selects(peer["podSelector"], pods[source])
    }
    assert reachable == {
        (source, target, DEFAULT_PORTS[target])
        for source in ("orchestrator", "run", "submission")
        for target in ("embedding", "ngram", "mathparse")
    } | {(source, "orchestrator", port) for source in ("nightly", "test") for port in (50051, 8080)}


def test_a_large_number_in_env_stays_a_whole_number():
    variables = container(pod_templates(render(OPTIONS))["embedding"])["env"]
    assert {"name": "GSCORE_EMBEDDING_QUEUE_CHARS", "value": "20000000"} in variables


def test_a_gpu_pod_finds_its_driver_and_must_use_it():
    pods = pod_templates(render(merged(PRODUCTION, {"embedding": {"runtimeClassName": "nvidia"}})))
    runtimes = {name: pod["spec"].get("runtimeClassName") for name, pod in pods.items()}
    assert runtimes == dict.fromkeys(pods) | {"embedding": "nvidia"}
    variables = container(pods["embedding"])["env"]
    assert {"name": "LD_LIBRARY_PATH", "value": "/usr/local/nvidia/lib64"} in variables
    assert {"name": "GSCORE_EMBEDDING_DEVICE", "value": "cuda"} in variables


def test_the_chart_follows_the_project():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
    assert yaml.safe_load((CHART / "values.yaml").read_text())["embedding"]["model"] == DEFAULT_MODEL


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"orchestrator": {"replicas": 2}}, "cannot share SQLite"),
        ({"embedding": {"gpus": 1}}, "how busy a GPU is"),
        ({"embedding": {"resources": {"limits": {"nvidia.com/gpu": 1}}}}, "set embedding.gpus to 1"),
        (merged(PRODUCTION, {"embedding": {"env": {"GSCORE_EMBEDDING_DEVICE": "auto"}}}), "run on the CPU"),
        ({"embedding": {"replicas": 3}}, "no effect under the autoscaler"),
        ({"embedding": {"autoscaling": {"minReplicas": 5}}}, "above maxReplicas"),
        ({"embedding": {"model": "/models/mine"}}, "embedding.modelClaim"),
        ({"embedding": {"model": "/home/mine", "modelClaim": "models"}}, "must lie under /models/"),
        ({"models": {"keys": {"KEY": "key"}, "existingSecret": "keys"}}, "not both"),
        ({"nightly": {"enabled": True, "questionSet": "set"}}, "models.config"),
        ({"ingress": {"http": {"host": "a.example"}, "grpc": {"host": "a.example"}}}, "must differ"),
        ({"monitoring": {"enabled": True}, "networkPolicy": {"scrapers": []}}, "shut Prometheus out"),
        ({"ngram": {"env": {"GSCORE_SERVICE_TOKEN": "token"}}}, "comes from a Secret"),
        ({"embedding": {"replica": 2}}, "'replica' not allowed"),
        ({"scoring": {"mathMatch": "close"}}, "mathMatch"),
    ],
)
def test_values_that_cannot_work_are_refused_with_the_reason(values, reason):
    with pytest.raises(ProgramError, match=reason):
        render(values)


def test_a_secret_that_lacks_a_key_is_refused(api):
    create_namespace(api, "lacking")
    api.post("/api/v1/namespaces/lacking/secrets", {"metadata": {"name": "db"}, "stringData": {"uri": "x"}})
    install = ["helm", "install", "gscore", CHART, "--kubeconfig", api.kubeconfig, "--namespace", "lacking"]
    with pytest.raises(ProgramError, match="the Secret db has no key url"):
        run(*install, "-f", "-", stdin=json.dumps({"database": {"existingSecret": "db"}}))


def container(pod):
    (only,) = pod["spec"]["containers"]
    return only


def secrets_of(pod):
    sources = [each.get("valueFrom", {}) for each in container(pod)["env"]]
    secrets = {source["secretKeyRef"]["key"] for source in sources if "secretKeyRef" in source}
    secrets |= {f"all of {each['secretRef']['name']}" for each in container(pod).get("envFrom", [])}
    for secret in filter(None, (volume.get("secret") for volume in pod["spec"]["volumes"])):
        secrets |= {item["key"] for item in secret.get("items", [])} or {f"all of {secret['secretName']}"}
    return secrets | ({"the cluster's API"} if pod["spec"]["automountServiceAccountToken"] else set())


def variables_read():
    """The fields of every settings class."""
    fields = set()
    for file in ROOT.glob("services/*/**/*.py"):
        if names := re.findall(r"^class (\w+)\(.*Settings\):", file.read_text(), re.MULTILINE):
            module = importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts[2:]))
            classes = [getattr(module, name) for name in names]
            fields |= {
                field for each in classes if issubclass(each, BaseSettings) for field in each.model_fields
            }
    return {f"GSCORE_{field.upper()}" for field in fields}
