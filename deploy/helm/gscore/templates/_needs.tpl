{{/*
What a pod can need. A pod lists its needs, and so gets no setting, secret or file beyond them.
Each need may give:
  env         variables with plain values
  envSources  variables with a valueFrom, which plain ones can refer to as $(NAME)
  envSecret   a Secret whose every key becomes a variable
  volumes     by name: a path, a source and, optionally, readOnly
  annotations for the pod
*/}}

{{- define "gscore.token" -}}
{secretKeyRef: {name: {{ include "gscore.tokensSecret" (first .) | quote }}, key: {{ last . }}}}
{{- end }}

{{- define "gscore.needs.metricsPort" -}}
env:
  GSCORE_HOST: 0.0.0.0
  GSCORE_METRICS_PORT: {{ include "gscore.metricsPort" . }}
{{- end }}

{{- define "gscore.needs.listener" -}}
env:
  GSCORE_HEALTH_PORT: {{ include "gscore.healthPort" . }}
  GSCORE_DRAIN_SECONDS: {{ .Values.shutdown.drainSeconds }}
{{- with .Values.tls.existingSecret }}
  GSCORE_TLS_CERT: /etc/gscore/tls/tls.crt
  GSCORE_TLS_KEY: /etc/gscore/tls/tls.key
volumes:
  tls:
    path: /etc/gscore/tls
    readOnly: true
    source: {secret: {secretName: {{ quote . }}}}
{{- end }}
{{- end }}

{{- define "gscore.needs.authority" -}}
{{- with .Values.tls.existingSecret -}}
env:
  GSCORE_TLS_CA: /etc/gscore/authority/ca.crt
volumes:
  authority:
    path: /etc/gscore/authority
    readOnly: true
    source: {secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}}
{{- end }}
{{- end }}

{{- define "gscore.needs.serviceToken" -}}
envSources:
  GSCORE_SERVICE_TOKEN: {{ include "gscore.token" (list . "service-token") }}
{{- end }}

{{- define "gscore.needs.scoring" -}}
env:
  GSCORE_WINDOW_AGGREGATION: {{ .Values.scoring.windowAggregation }}
  GSCORE_MATH_MATCH: {{ .Values.scoring.mathMatch }}
  GSCORE_DAILY_JUDGE_CALLS: {{ int64 .Values.scoring.dailyJudgeCalls | quote }}
  {{- range $name, $service := omit (include "gscore.services" . | fromYaml) "orchestrator" }}
  GSCORE_{{ upper $name }}_ADDRESS: {{ include "gscore.name" $ }}-{{ $name }}.{{ $.Release.Namespace }}.svc:{{ $service.port }}
  {{- end }}
{{- end }}

{{- define "gscore.needs.store" -}}
{{- with .Values.database.existingSecret -}}
envSources:
  GSCORE_STORE_URL: {secretKeyRef: {name: {{ quote . }}, key: url}}
{{- else -}}
env:
  GSCORE_DATA_DIR: /data
volumes:
  data:
    path: /data
    source: {persistentVolumeClaim: {claimName: {{ include "gscore.name" . }}-data}}
{{- end }}
{{- end }}

{{- define "gscore.needs.api" -}}
envSources:
  ADMIN_TOKENS: {{ include "gscore.token" (list . "admin-tokens") }}
  CALLER_TOKENS: {{ include "gscore.token" (list . "caller-tokens") }}
  TEST_TOKEN: {{ include "gscore.token" (list . "test-token") }}
  {{- if .Values.nightly.enabled }}
  NIGHTLY_TOKEN: {{ include "gscore.token" (list . "nightly-token") }}
  {{- end }}
env:
  GSCORE_HTTP_PORT: {{ include "gscore.httpPort" . }}
  GSCORE_ADMIN_TOKENS: $(ADMIN_TOKENS){{ if .Values.nightly.enabled }},$(NIGHTLY_TOKEN){{ end }}
  GSCORE_CALLER_TOKENS: $(CALLER_TOKENS),$(TEST_TOKEN)
{{- end }}

{{- define "gscore.needs.models" -}}
{{- with .Values.models.config -}}
env:
  GSCORE_MODELS_CONFIG: /etc/gscore/models/models.toml
volumes:
  models:
    path: /etc/gscore/models
    readOnly: true
    source: {configMap: {name: {{ include "gscore.name" $ }}-models}}
annotations:
  checksum/models: {{ sha256sum . | quote }}
{{- end }}
{{- end }}

{{- define "gscore.needs.providerKeys" -}}
{{- with .Values.models.keys -}}
envSecret: {{ include "gscore.name" $ }}-provider-keys
annotations:
  checksum/provider-keys: {{ toJson . | sha256sum | quote }}
{{- else -}}
envSecret: {{ quote .Values.models.existingSecret }}
{{- end }}
{{- end }}

{{/* A judge is called by whatever scores, and not only by runs. */}}
{{- define "gscore.needs.judge" -}}
{{- if regexMatch `(?m)^\s*(\[\s*judge\s*\]|judge\s*[.=])` .Values.models.config -}}
{{ merge (include "gscore.needs.models" . | fromYaml) (include "gscore.needs.providerKeys" . | fromYaml) | toYaml }}
{{- end }}
{{- end }}

{{/* The checksum replaces the orchestrators with their templates, so that new Jobs follow an upgrade at once. */}}
{{- define "gscore.needs.launcher" -}}
env:
  GSCORE_LAUNCHER: kubernetes
  GSCORE_JOB_TEMPLATES: /etc/gscore/jobs
  GSCORE_JOB_NAMESPACE: {{ quote .Release.Namespace }}
  GSCORE_JOB_PREFIX: {{ include "gscore.name" . }}-job-
volumes:
  jobs:
    path: /etc/gscore/jobs
    readOnly: true
    source: {configMap: {name: {{ include "gscore.name" . }}-jobs}}
annotations:
  checksum/jobs: {{ include "gscore.jobTemplates" . | sha256sum | quote }}
{{- end }}

{{- define "gscore.needs.encoder" -}}
{{- with .Values.embedding -}}
env:
  GSCORE_EMBEDDING_MODEL: {{ quote .model }}
  {{- /* Not `auto`: a CPU image on a GPU node should fail, instead of running slowly. */}}
  GSCORE_EMBEDDING_DEVICE: {{ if .gpus }}cuda{{ else }}cpu{{ end }}
  {{- if .gpus }}
  {{- /* GKE mounts the driver here, and leaves it to the container to look there. */}}
  LD_LIBRARY_PATH: /usr/local/nvidia/lib64
  {{- end }}
  GSCORE_CACHE_DIR: /tmp/vectors
  {{- if not (isAbs .model) }}
  HF_HUB_CACHE: /models
  {{- end }}
  {{- with .mirror }}
  HF_ENDPOINT: {{ quote . }}
  {{- end }}
volumes:
  encoder:
    path: /models
    readOnly: {{ isAbs .model }}
    {{- with .modelClaim }}
    source: {persistentVolumeClaim: {claimName: {{ quote . }}}}
    {{- else }}
    source: {emptyDir: {}}
    {{- end }}
{{- end }}
{{- end }}

{{- define "gscore.needs.server" -}}
env:
  GSCORE_SERVER: {{ include "gscore.name" . }}.{{ .Release.Namespace }}.svc:{{ (include "gscore.services" . | fromYaml).orchestrator.port }}
{{- end }}

{{- define "gscore.needs.testToken" -}}
envSources:
  GSCORE_TOKEN: {{ include "gscore.token" (list . "test-token") }}
{{- end }}

{{- define "gscore.needs.nightly" -}}
envSources:
  GSCORE_TOKEN: {{ include "gscore.token" (list . "nightly-token") }}
  JOB_NAME: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}}
{{- end }}
