{{- define "gscore.serviceContainer" -}}
{{- $health := printf "{port: %s}" (include "gscore.healthPort" .root) -}}
ports:
  - {name: grpc, containerPort: {{ .port }}}
  - {name: health, containerPort: {{ include "gscore.healthPort" .root }}}
  - {name: metrics, containerPort: {{ include "gscore.metricsPort" .root }}}
  {{- if eq .name "orchestrator" }}
  - {name: http, containerPort: {{ include "gscore.httpPort" .root }}}
  {{- end }}
startupProbe: {grpc: {{ $health }}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: {{ div .values.startupSeconds 2 }}}
readinessProbe: {grpc: {{ $health }}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3}
livenessProbe: {grpc: {{ $health }}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
{{- with .root.Values.shutdown.delaySeconds }}
lifecycle:
  preStop:
    sleep: {seconds: {{ . }}}
{{- end }}
{{- end }}

{{- define "gscore.serviceSpec" -}}
{{- if eq .name "orchestrator" }}
serviceAccountName: {{ include "gscore.name" .root }}
{{- end }}
terminationGracePeriodSeconds: {{ add .root.Values.shutdown.delaySeconds .root.Values.shutdown.drainSeconds 5 }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "gscore.componentSelector" (list .root .name) | nindent 8 }}
{{- end }}

{{- $hasPostgres := .Values.database.existingSecret }}
{{- $ownNeeds := dict
  "orchestrator" (list "api" "authority" "scoring" "store" "judge" "models" (ternary "launcher" "providerKeys" (ne $hasPostgres "")))
  "embedding" (list "encoder")
}}
{{- range $name, $service := include "gscore.services" . | fromYaml }}
{{- $values := get $.Values $name }}
{{- $context := dict "root" $ "name" $name "port" $service.port "values" $values }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "gscore.metadata" (list $ $name) | nindent 2 }}
    app.kubernetes.io/component: {{ $name }}
spec:
  {{- if not (dig "autoscaling" "enabled" false $values) }}
  replicas: {{ $values.replicas }}
  {{- end }}
  progressDeadlineSeconds: {{ add $values.startupSeconds 600 }}
  strategy:
    {{- if and (eq $name "orchestrator") (not $hasPostgres) }}
    # The SQLite volume can follow only one pod.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "gscore.componentSelector" (list $ $name) | nindent 6 }}
  template:
    {{- include "gscore.pod" (dict
      "root" $
      "component" $name
      "image" $name
      "values" $values
      "command" (list "gscore" "serve" $name)
      "needs" (concat (list "metricsPort" "listener" "serviceToken") (get $ownNeeds $name | default list))
      "env" (dict "GSCORE_PORT" $service.port "GSCORE_MAX_CONNECTION_AGE" $values.maxConnectionAge)
      "container" (include "gscore.serviceContainer" $context | fromYaml)
      "spec" (include "gscore.serviceSpec" $context | fromYaml)
    ) | nindent 4 }}
{{- end }}
