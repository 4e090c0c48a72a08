{{- define "gscore.scraping" -}}
port: metrics
interval: {{ .Values.monitoring.interval }}
# The operator's own `service` label would displace that of the RPC metrics.
honorLabels: true
# The alert rules and the dashboard select by these.
relabelings:
  {{- range $label, $source := dict "app" "name" "release" "instance" "component" "component" }}
  - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_{{ $source }}], targetLabel: {{ $label }}}
  {{- end }}
{{- end }}

{{- if .Values.monitoring.enabled }}
{{- range $name, $_ := include "gscore.services" . | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "gscore.metadata" (list $ $name) | nindent 2 }}
    {{- with $.Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "gscore.componentSelector" (list $ $name) | nindent 6 }}
  endpoints:
    - {{ include "gscore.scraping" $ | nindent 6 | trim }}
{{- end }}
{{- if .Values.database.existingSecret }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "gscore.metadata" (list . "jobs") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "gscore.componentSelector" (list . "job") | nindent 6 }}
  podMetricsEndpoints:
    - {{ include "gscore.scraping" . | nindent 6 | trim }}
{{- end }}
{{- end }}
