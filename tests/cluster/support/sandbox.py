"""Turns a pod's spec into a process with its command, variables and volumes, on a read-only root."""

import base64
import re
import sys
from functools import reduce
from pathlib import Path

from tests.cluster.support.control_plane import API_PORT
from tests.cluster.support.network import NODE_ADDRESS
from tests.support.data import ROOT

# What stands in for the image.
_IMAGE_PATHS = ["/usr", "/bin", "/lib", "/lib64", "/sys", sys.base_prefix, sys.prefix, ROOT / "services"]
_IMAGE_PATHS += ["/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/ld.so.cache", "/etc/ssl/certs"]


class Sandbox:
    def __init__(self, api, pod, folder, claims):
        self._api = api
        self._pod = pod
        self._folder = folder
        self._claims = claims
        self._namespace = f"/api/v1/namespaces/{pod['metadata']['namespace']}"
        (self._container,) = pod["spec"]["containers"]
        self._volumes = {volume["name"]: self._volume(volume) for volume in pod["spec"]["volumes"]}

    def environment(self):
        variables = {}
        for source in self._container.get("envFrom", []):
            variables |= self._secret(source["secretRef"]["name"])
        for variable in self._container["env"]:
            match variable.get("valueFrom"):
                case {"secretKeyRef": {"name": name, "key": key}}:
                    value = self._secret(name)[key]
                case {"fieldRef": {"fieldPath": path}}:
                    value = self._field(path)
                case None:
                    value = _expand(variable.get("value", ""), variables)
            variables[variable["name"]] = value
        return variables | {
            "PATH": f"{sys.prefix}/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            # This working tree, even if the environment was installed from another.
            "PYTHONPATH": ":".join(map(str, sorted((ROOT / "services").iterdir()))),
            "KUBERNETES_SERVICE_HOST": NODE_ADDRESS,
            "KUBERNETES_SERVICE_PORT": str(API_PORT),
        }

    def command(self, environment):
        """It runs as process 1, as in a container."""
        user = self._pod["spec"]["securityContext"]["runAsUser"]
        passwd = self._folder / "passwd"
        passwd.write_text(f"gscore:x:{user}:{user}::/home/gscore:/bin/sh\n")
        options = ["--unshare-user", "--uid", user, "--unshare-pid", "--as-pid-1", "--cap-drop", "ALL"]
        options += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", passwd, "/etc/passwd", "--chdir", "/"]
        # Volumes go first, since the working tree may lie under /tmp.
        for mount in self._container["volumeMounts"]:
            binding = "--ro-bind" if mount.get("readOnly") else "--bind"
            options += [binding, self._volumes[mount["name"]], mount["mountPath"]]
        for path in _IMAGE_PATHS:
            options += ["--ro-bind-try", path, path]
        command = [_expand(part, environment) for part in self._container["command"]]
        return ["bwrap", *map(str, options), "--remount-ro", "/", *command]

    def _volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            folder = self._claims / claim["claimName"]
            self._api.get(f"{self._namespace}/persistentvolumeclaims/{claim['claimName']}")
        else:
            folder = self._folder / volume["name"]
        folder.mkdir(parents=True, exist_ok=True)
        for source in volume["projected"]["sources"] if "projected" in volume else [volume]:
            for name, text in self._files(source).items():
                Path(folder, name).write_text(text)
        return folder

    def _files(self, source):
        match source:
            case {"secret": {"secretName": name} as secret}:
                return _chosen(self._secret(name), secret.get("items"))
            case {"configMap": {"name": name} as config}:
                return _chosen(
                    self._api.get(f"{self._namespace}/configmaps/{name}")["data"], config.get("items")
                )
            case {"serviceAccountToken": {"path": path}}:
                account = f"{self._namespace}/serviceaccounts/{self._pod['spec']['serviceAccountName']}"
                return {path: self._api.post(f"{account}/token", {"spec": {}})["status"]["token"]}
            case {"downwardAPI": {"items": items}}:
                return {item["path"]: self._field(item["fieldRef"]["fieldPath"]) for item in items}
        return {}

    def _secret(self, name):
        return decoded(self._api.get(f"{self._namespace}/secrets/{name}"))

    def _field(self, path):
        """A path such as metadata.labels['name']."""
        fields, _, key = path.removesuffix("']").partition("['")
        return reduce(dict.get, filter(None, [*fields.split("."), key]), self._pod)


def decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def _chosen(files, items):
    return {item["path"]: files[item["key"]] for item in items} if items else files


def _expand(text, variables):
    return re.sub(r"\$\((\w+)\)", lambda match: variables.get(match[1], match[0]), text)
