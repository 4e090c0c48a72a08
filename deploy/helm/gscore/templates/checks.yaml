{{- /* Refuses values that fit the schema but cannot work together. It renders nothing. */}}
{{- $embedding := .Values.embedding }}
{{- $scaling := $embedding.autoscaling }}
{{- $models := .Values.models }}

{{- if and (gt (int .Values.orchestrator.replicas) 1) (not .Values.database.existingSecret) }}
{{- fail "several orchestrators cannot share SQLite: set database.existingSecret for PostgreSQL, or orchestrator.replicas to 1" }}
{{- end }}

{{- if $scaling.enabled }}
{{- if gt (int $scaling.minReplicas) (int $scaling.maxReplicas) }}
{{- fail "embedding.autoscaling.minReplicas is above maxReplicas" }}
{{- end }}
{{- if gt (int $embedding.replicas) 1 }}
{{- fail "embedding.replicas has no effect under the autoscaler: set embedding.autoscaling.minReplicas, or embedding.autoscaling.enabled to false" }}
{{- end }}
{{- if and $embedding.gpus (eq $scaling.metric "cpu") }}
{{- fail "CPU use does not show how busy a GPU is: set embedding.autoscaling.metric to queue, or embedding.autoscaling.enabled to false" }}
{{- end }}
{{- end }}

{{- if and (not $embedding.gpus) (dig "limits" "nvidia.com/gpu" 0 $embedding.resources) }}
{{- fail "embedding.resources asks for a GPU that the service would not use: set embedding.gpus to 1" }}
{{- end }}
{{- if and $embedding.gpus (eq (dig "env" "GSCORE_EMBEDDING_DEVICE" "" $embedding | toString) "auto") }}
{{- fail "with GSCORE_EMBEDDING_DEVICE=auto, a pod that cannot use its GPU would run on the CPU: remove it from embedding.env" }}
{{- end }}

{{- if and (isAbs $embedding.model) (not (and $embedding.modelClaim (hasPrefix "/models/" $embedding.model))) }}
{{- fail "embedding.model is a folder, so it must lie under /models/ on the volume that embedding.modelClaim names" }}
{{- end }}

{{- if and $models.keys $models.existingSecret }}
{{- fail "provider keys come from models.keys or from models.existingSecret, not both" }}
{{- end }}

{{- if and .Values.nightly.enabled (not (and .Values.nightly.questionSet $models.config)) }}
{{- fail "a nightly run needs nightly.questionSet, and models to ask in models.config" }}
{{- end }}

{{- with .Values.ingress }}
{{- if and .http.host (eq .http.host .grpc.host) }}
{{- fail "ingress.http.host and ingress.grpc.host must differ, since each takes every path" }}
{{- end }}
{{- end }}

{{- if and .Values.monitoring.enabled .Values.networkPolicy.enabled (not .Values.networkPolicy.scrapers) }}
{{- fail "the network policies would shut Prometheus out: list it in networkPolicy.scrapers" }}
{{- end }}

{{- /* A Secret that is not there yet passes, since an operator may be about to make it. */}}
{{- $tokens := list "admin-tokens" "caller-tokens" "service-token" "test-token" }}
{{- if .Values.nightly.enabled }}{{ $tokens = append $tokens "nightly-token" }}{{ end }}
{{- range $expected := list
  (list (include "gscore.tokensSecret" .) $tokens)
  (list .Values.database.existingSecret (list "url"))
  (list .Values.tls.existingSecret (list "tls.crt" "tls.key" "ca.crt"))
}}
{{- with $secret := and (first $expected) (lookup "v1" "Secret" $.Release.Namespace (first $expected)) }}
{{- range last $expected }}
{{- if not (hasKey ($secret.data | default dict) .) }}
{{- fail (printf "the Secret %s has no key %s" (first $expected) .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
