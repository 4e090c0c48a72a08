{{- if not .Values.database.existingSecret }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "gscore.metadata" (list . "data") | nindent 2 }}
  annotations:
    # It holds every question set and result, so it outlives the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.database.sqlite.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.database.sqlite.size }}
{{- end }}
