"""A Kubernetes cluster without a container engine.

etcd, the API server and the controller manager are real. The scheduler, the kubelet and the cluster's DNS
are stand-ins, which run each pod's command from the working tree in namespaces of its own.
"""
