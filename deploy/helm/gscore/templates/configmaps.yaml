{{- with .Values.models.config }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gscore.metadata" (list $ "models") | nindent 2 }}
data:
  models.toml: {{ toJson . }}
{{- end }}
{{- if .Values.database.existingSecret }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gscore.metadata" (list . "jobs") | nindent 2 }}
data:
  {{- include "gscore.jobTemplates" . | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gscore.metadata" (list . "dashboard") | nindent 2 }}
    {{- with .Values.monitoring.dashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  gscore.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
