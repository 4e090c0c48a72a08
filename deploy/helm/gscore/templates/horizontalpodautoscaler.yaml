{{- with .Values.embedding.autoscaling }}
{{- if .enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "gscore.metadata" (list $ "embedding") | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "gscore.name" $ }}-embedding
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    {{- if eq .metric "cpu" }}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}
    {{- else }}
    - type: Pods
      pods:
        metric: {name: gscore_embedding_queued_tokens}
        target: {type: AverageValue, averageValue: {{ int .queuedTokens | quote }}}
    {{- end }}
  behavior:
    scaleDown:
      # A replica is slow to start, and takes its cache of vectors with it.
      stabilizationWindowSeconds: 600
{{- end }}
{{- end }}
