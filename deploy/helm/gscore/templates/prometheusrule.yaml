{{- if .Values.monitoring.enabled }}
{{- $thisRelease := printf `app="gscore", namespace="%s", release="%s"` .Release.Namespace .Release.Name }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace `app="gscore"` $thisRelease | nindent 2 }}
{{- end }}
