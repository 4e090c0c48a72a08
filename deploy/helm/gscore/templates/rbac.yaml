apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
automountServiceAccountToken: false
{{- if .Values.database.existingSecret }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "gscore.metadata" (list . "") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "gscore.name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "gscore.name" . }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
