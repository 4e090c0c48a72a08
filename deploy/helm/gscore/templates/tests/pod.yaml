{{- $pod := include "gscore.commandPod" (dict
  "root" .
  "component" "test"
  "command" (list "python3" "-c" (.Files.Get "files/score_two_answers.py"))
  "needs" (list "server" "authority" "testToken")
) | fromYaml -}}
apiVersion: v1
kind: Pod
metadata:
  {{- include "gscore.metadata" (list . "test") | nindent 2 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
spec:
  {{- toYaml $pod.spec | nindent 2 }}
