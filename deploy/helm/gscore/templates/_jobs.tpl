{{/* The Job for each kind of evaluation. The orchestrator names it and appends the evaluation's id to its command. */}}
{{- define "gscore.jobTemplates" -}}
{{- $needs := list "metricsPort" "authority" "serviceToken" "scoring" "store" "judge" -}}
submission.json: {{ include "gscore.job" (list . $needs) | fromYaml | toJson | quote }}
run.json: {{ include "gscore.job" (list . (concat $needs (list "models" "providerKeys"))) | fromYaml | toJson | quote }}
{{- end }}

{{- define "gscore.job" -}}
{{- $root := first . -}}
{{- $jobs := $root.Values.jobs -}}
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    {{- include "gscore.componentSelector" (list $root "job") | nindent 4 }}
spec:
  {{- pick $jobs "backoffLimit" "activeDeadlineSeconds" "ttlSecondsAfterFinished" | toYaml | nindent 2 }}
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
  template:
    {{- include "gscore.pod" (dict
      "root" $root
      "component" "job"
      "image" "orchestrator"
      "values" (merge (deepCopy $jobs) (pick $root.Values.orchestrator "imageTag"))
      "command" (list "gscore" "perform")
      "needs" (last .)
      "container" (dict "ports" (list (dict "name" "metrics" "containerPort" (include "gscore.metricsPort" $root | int))))
      "spec" (dict "restartPolicy" "Never" "serviceAccountName" (include "gscore.name" $root))
    ) | nindent 4 }}
{{- end }}
