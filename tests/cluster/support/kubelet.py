"""Stands in for the scheduler and the kubelet: starts, probes, restarts and stops pods."""

import itertools
import os
import signal
import subprocess
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import requests
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.cluster.support.network import pod_network
from tests.cluster.support.sandbox import Sandbox

_NODE = "node"
_PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


class Pod(threading.Thread):
    def __init__(self, api, manifest, number, folder):
        super().__init__(name=manifest["metadata"]["name"], daemon=True)
        self.manifest = manifest
        self.namespace = manifest["metadata"]["namespace"]
        self.component = manifest["metadata"]["labels"]["app.kubernetes.io/component"]
        self.path = f"/api/v1/namespaces/{self.namespace}/pods/{self.name}"
        self.log_file = folder / f"{self.namespace}-{self.name}.log"
        self.address = None
        self.ready_since = None
        self.starts = 0
        self.deleted = threading.Event()
        self._api = api
        self._number = number
        self._folder = folder
        self._spec = manifest["spec"]
        (self._container,) = self._spec["containers"]
        self._process = None

    def signal(self, number):
        """Signals the container's first process, whose death ends the others."""
        if (process := self._process) and process.poll() is None:
            with suppress(OSError):
                for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
                    os.kill(int(child), number)

    def run(self):
        with self.log_file.open("a") as log:
            try:
                binding = {"metadata": {"name": self.name}, "target": {"name": _NODE}}
                self._api.post(f"{self.path}/binding", binding)
                exit_code = self._run_container(log)
                ended = {"terminated": {"exitCode": exit_code}}
                self._report("Failed" if exit_code else "Succeeded", ended)
            except (requests.RequestException, KeyError):
                traceback.print_exc(file=log)
        self.deleted.wait()
        with suppress(requests.RequestException):
            only_this = {"uid": self.manifest["metadata"]["uid"]}
            self._api.request("DELETE", self.path, {"gracePeriodSeconds": 0, "preconditions": only_this})

    def _run_container(self, log):
        folder = self._folder / str(self._number)
        sandbox = Sandbox(self._api, self.manifest, folder, claims_folder(self._folder, self.namespace))
        with pod_network(self._number) as (network, self.address):
            while True:
                environment = sandbox.environment()
                command = ["ip", "netns", "exec", network, *sandbox.command(environment)]
                with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as self._process:
                    self.starts += 1
                    try:
                        self._watch_container()
                    finally:
                        self.ready_since = None
                        self.signal(signal.SIGKILL)
                if self._spec["restartPolicy"] == "Never" or self.deleted.wait(1):
                    return self._process.returncode

    def _watch_container(self):
        self._report("Running", {"running": {}})
        while self._process.poll() is None:
            if self.deleted.wait(0.25):
                self._terminate()
            elif not self.ready_since and self._passes_probes():
                self.ready_since = time.monotonic()
                self._report("Running", {"running": {}})

    def _terminate(self):
        delay = self._container.get("lifecycle", {}).get("preStop", {}).get("sleep", {}).get("seconds", 0)
        time.sleep(delay)
        self.signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._spec["terminationGracePeriodSeconds"] - delay)
        self.signal(signal.SIGKILL)

    def _passes_probes(self):
        for probe in filter(None, map(self._container.get, _PROBES)):
            target = f"{self.address}:{probe['grpc']['port']}"
            request = health_pb2.HealthCheckRequest(service=probe["grpc"].get("service"))
            with grpc.insecure_channel(target, [("grpc.use_local_subchannel_pool", 1)]) as channel:
                try:
                    reply = health_pb2_grpc.HealthStub(channel).Check(
                        request, timeout=probe["timeoutSeconds"]
                    )
                except grpc.RpcError:
                    return False
            if reply.status != reply.SERVING:
                return False
        return True

    def _report(self, phase, state):
        is_ready = bool(self.ready_since)
        container = {"name": self._container["name"], "image": self._container["image"], "imageID": ""}
        status = {
            "phase": phase,
            "podIP": self.address,
            "podIPs": [{"ip": self.address}],
            "conditions": [{"type": "Ready", "status": str(is_ready)}],
            "containerStatuses": [
                container | {"ready": is_ready, "state": state, "restartCount": self.starts - 1}
            ],
        }
        self._api.request("PATCH", f"{self.path}/status", {"status": status})


class Kubelet:
    def __init__(self, api, folder):
        self.folder = folder
        self._api = api
        self._pods = {}

    def pods(self):
        """Every pod that there has been, oldest first."""
        return list(self._pods.values())

    def follow(self):
        numbers = itertools.count(1)
        with suppress(requests.RequestException):  # the API server has stopped
            for event in self._api.watch("/api/v1/pods"):
                manifest = event["object"]
                uid = manifest["metadata"]["uid"]
                if uid not in self._pods:
                    self._pods[uid] = Pod(self._api, manifest, next(numbers), self.folder)
                    self._pods[uid].start()
                if event["type"] == "DELETED" or "deletionTimestamp" in manifest["metadata"]:
                    self._pods[uid].deleted.set()


def claims_folder(folder, namespace):
    """Holds a folder for each of the namespace's PersistentVolumeClaims."""
    return folder / "claims" / namespace


@contextmanager
def running_kubelet(api, folder):
    api.post("/api/v1/nodes", {"metadata": {"name": _NODE}})
    kubelet = Kubelet(api, folder)
    threading.Thread(target=kubelet.follow, daemon=True).start()
    try:
        yield kubelet
    finally:
        for pod in kubelet.pods():
            pod.deleted.set()
            pod.signal(signal.SIGKILL)
