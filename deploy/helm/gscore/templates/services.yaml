{{- $services := include "gscore.services" . | fromYaml -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "gscore.componentSelector" (list . "orchestrator") | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $services.orchestrator.port }}, targetPort: grpc}
    - {name: http, port: {{ include "gscore.httpPort" . }}, targetPort: http}
{{- range $name, $service := $services }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "gscore.metadata" (list $ $name) | nindent 2 }}
    app.kubernetes.io/component: {{ $name }}
spec:
  # Headless, so that a gRPC client sees every pod and spreads its calls over them.
  clusterIP: None
  # A service opens its port only when it is ready, and clients skip closed ports. Listing pods early hides
  # the delay of DNS caches, and keeps the name from vanishing, after which gRPC backs off for minutes.
  publishNotReadyAddresses: true
  selector:
    {{- include "gscore.componentSelector" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $service.port }}, targetPort: grpc}
    - {name: metrics, port: {{ include "gscore.metricsPort" $ }}, targetPort: metrics}
{{- end }}
