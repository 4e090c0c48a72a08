{{/* At most 38 characters, which leaves room for an evaluation's id in the name of its Job. */}}
{{- define "gscore.name" -}}
{{- $name := ternary .Release.Name (printf "%s-gscore" .Release.Name) (contains "gscore" .Release.Name) -}}
{{- if gt (len $name) 38 -}}
{{- trunc 30 $name | trimSuffix "-" }}-{{ sha256sum $name | trunc 7 -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{- define "gscore.services" -}}
orchestrator: {port: 50051}
embedding: {port: 50052}
ngram: {port: 50053}
mathparse: {port: 50054}
{{- end }}

{{- define "gscore.httpPort" }}8080{{ end }}
{{- define "gscore.healthPort" }}8086{{ end }}
{{- define "gscore.metricsPort" }}9090{{ end }}

{{- define "gscore.tokensSecret" -}}
{{ .Values.tokens.existingSecret | default (printf "%s-tokens" (include "gscore.name" .)) }}
{{- end }}

{{- define "gscore.selector" -}}
app.kubernetes.io/name: gscore
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root context and a component's name, as a list. */}}
{{- define "gscore.componentSelector" -}}
{{ include "gscore.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes the root context and a suffix for the name, as a list. It ends inside `labels`. */}}
{{- define "gscore.metadata" -}}
{{- $root := first . -}}
name: {{ list (include "gscore.name" $root) (last .) | compact | join "-" }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "gscore.selector" $root | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  helm.sh/chart: {{ $root.Chart.Name }}-{{ $root.Chart.Version }}
{{- end }}
