# GPUs, PostgreSQL, several orchestrators and monitoring. Copy it, and see docs/deployment.md for the
# Secret, the claim and the metrics adapter that it expects.

database:
  existingSecret: gscore-database

orchestrator:
  replicas: 2

embedding:
  gpus: 1
  modelClaim: gscore-models
  autoscaling:
    metric: queue
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  resources:
    requests: {cpu: 2, memory: 6Gi}
    limits: {cpu: 4, memory: 8Gi}

ngram:
  replicas: 2

mathparse:
  replicas: 2

monitoring:
  enabled: true
  dashboard:
    enabled: true
