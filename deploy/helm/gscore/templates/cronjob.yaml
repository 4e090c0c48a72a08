{{- if .Values.nightly.enabled }}
{{- $nightly := .Values.nightly }}
{{- /* The retry key makes a pod that is started again watch the same run, instead of paying for another. */}}
{{- $command := list "gscore" "eval" "run" $nightly.questionSet "--retry-key" "$(JOB_NAME)" "--wait" }}
{{- range $nightly.models }}{{ $command = concat $command (list "--model" .) }}{{ end }}
{{- if $nightly.publish }}{{ $command = append $command "--publish" }}{{ end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "gscore.metadata" (list . "nightly") | nindent 2 }}
spec:
  schedule: {{ quote $nightly.schedule }}
  timeZone: {{ quote $nightly.timeZone }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        {{- include "gscore.commandPod" (dict
          "root" . "component" "nightly" "command" $command "needs" (list "server" "authority" "nightly")
        ) | nindent 8 }}
{{- end }}
