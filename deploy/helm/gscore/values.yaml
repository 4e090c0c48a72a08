# The defaults need no GPU and no outside database. See docs/deployment.md and values-production.yaml.

image:
  # Images are named PREFIX-SERVICE:TAG. None is published: build them from deploy/Dockerfile.
  # This prefix suits images loaded straight into a local cluster, and can never pull a stranger's.
  prefix: localhost/gscore
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []  # names

tokens:
  # A Secret with admin-tokens, caller-tokens, service-token, test-token and, for nightly runs,
  # nightly-token. Without one, the first install generates it.
  existingSecret: ""

database:
  # A Secret whose `url` is postgresql://USER:PASSWORD@HOST/DATABASE. With it, evaluations run as Jobs
  # and there may be several orchestrators. Without it, the store is SQLite on the volume below.
  existingSecret: ""
  sqlite:
    size: 10Gi
    storageClass: ""  # the cluster's default

models:
  # The text of models.toml, which names the models that runs may ask and any judge:
  # --set-file models.config=models.toml
  config: ""
  # Provider keys by variable name, such as OPENAI_API_KEY: either here or in a Secret of your own.
  keys: {}
  existingSecret: ""

scoring:
  windowAggregation: mean
  mathMatch: equivalent
  dailyJudgeCalls: 25000  # for each caller who is no admin, if models.config has a [judge] table

tls:
  # A Secret with tls.crt, tls.key and ca.crt, for *.NAMESPACE.svc. With it, all but the health and
  # metrics ports speak TLS.
  existingSecret: ""

# The four services and `jobs` each also take env (a map of further variables), imageTag, podAnnotations,
# nodeSelector, tolerations and affinity. A metric service sizes its pool of workers by its CPU limit.
orchestrator:
  replicas: 1
  # Seconds after which clients reconnect, and so find new replicas. Calls under way are not cut.
  maxConnectionAge: 300
  startupSeconds: 300
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}

embedding:
  replicas: 1  # when autoscaling is off
  maxConnectionAge: 5
  startupSeconds: 1800  # the first start downloads the model
  # A name on the hub, or a folder under /models on the claim below.
  model: GanymedeNil/text2vec-large-chinese
  # A PersistentVolumeClaim for /models that every replica can mount. Without one, each pod downloads the model.
  modelClaim: ""
  mirror: ""  # the URL of a mirror of the hub
  gpus: 0  # 0 or 1 a replica; 1 needs the CUDA image
  runtimeClassName: ""  # nvidia, where that is not the nodes' default runtime, as on k3s
  autoscaling:
    enabled: true
    minReplicas: 1
    maxReplicas: 4
    metric: cpu  # or queue, which needs a custom metrics adapter
    cpuPercent: 70
    queuedTokens: 50000
  resources:
    requests: {cpu: 2, memory: 3Gi}
    limits: {cpu: 2, memory: 4Gi}

ngram:
  replicas: 1
  maxConnectionAge: 5
  startupSeconds: 300
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {cpu: 2, memory: 1536Mi}

mathparse:
  replicas: 1
  maxConnectionAge: 5
  startupSeconds: 300
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {cpu: 2, memory: 2560Mi}

# With PostgreSQL, each run or submission is a Job.
jobs:
  backoffLimit: 4  # evictions do not count
  activeDeadlineSeconds: 172800
  ttlSecondsAfterFinished: 86400
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}

nightly:
  enabled: false
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  questionSet: ""
  models: []  # all of models.config
  publish: true

shutdown:
  delaySeconds: 10  # a pod that is to stop serves this long, while clients learn of its replacement
  drainSeconds: 120  # then running calls have this long to finish

service:
  type: ClusterIP
  annotations: {}

# Each of the two Ingresses exists if it has a host.
ingress:
  className: ""
  http: {host: "", tlsSecret: "", annotations: {}}
  grpc: {host: "", tlsSecret: "", annotations: {}}

networkPolicy:
  enabled: true
  clients: []  # the peers that may reach the API; empty lets in anyone, who still needs a token
  scrapers:  # the peers that may read metrics
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}

monitoring:
  enabled: false  # monitors and alert rules, for the Prometheus operator
  interval: 30s
  labels: {}  # those that your Prometheus selects them by
  dashboard:
    enabled: false  # a ConfigMap for Grafana's sidecar
    labels: {grafana_dashboard: "1"}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
