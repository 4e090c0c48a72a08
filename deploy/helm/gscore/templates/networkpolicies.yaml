{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
spec:
  # Closes every pod of the release to all but scrapers. The policies below open the services' ports.
  podSelector:
    matchLabels:
      {{- include "gscore.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.scrapers }}
  ingress:
    - ports: [{port: {{ include "gscore.metricsPort" $ }}}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- range $name, $service := include "gscore.services" . | fromYaml }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "gscore.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "gscore.componentSelector" (list $ $name) | nindent 6 }}
  {{- if eq $name "orchestrator" }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ $service.port }}}, {port: {{ include "gscore.httpPort" $ }}}]
      {{- with $.Values.networkPolicy.clients }}
      from:
        {{- toYaml . | nindent 8 }}
        {{- range list "nightly" "test" }}
        - podSelector:
            matchLabels:
              {{- include "gscore.componentSelector" (list $ .) | nindent 14 }}
        {{- end }}
      {{- end }}
  {{- else }}
  {{- $downloads := and (eq $name "embedding") (not (isAbs $.Values.embedding.model)) }}
  # A metric service handles untrusted text, and may call out only if it has a model to download.
  policyTypes: [Ingress{{ if not $downloads }}, Egress{{ end }}]
  ingress:
    - ports: [{port: {{ $service.port }}}]
      from:
        {{- range list "orchestrator" "job" }}
        - podSelector:
            matchLabels:
              {{- include "gscore.componentSelector" (list $ .) | nindent 14 }}
        {{- end }}
  {{- end }}
{{- end }}
{{- end }}
