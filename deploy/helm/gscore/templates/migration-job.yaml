{{- if .Values.database.existingSecret }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "gscore.metadata" (list . "migrate") | nindent 2 }}
  annotations:
    # A migration that fails stops the upgrade before any pod is replaced.
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    {{- include "gscore.commandPod" (dict
      "root" . "component" "migrate" "command" (list "gscore" "migrate") "needs" (list "store")
    ) | nindent 4 }}
{{- end }}
