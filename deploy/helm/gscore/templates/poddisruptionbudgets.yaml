{{- range $name, $_ := include "gscore.services" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "gscore.metadata" (list $ $name) | nindent 2 }}
spec:
  # Not minAvailable, with which a lone replica would block a node's drain for ever.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "gscore.componentSelector" (list $ $name) | nindent 6 }}
{{- end }}
