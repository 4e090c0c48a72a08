{{/*
The metadata and spec of every pod in the chart. It takes a dict:
  root       the root context
  component  its label, and its container's name
  image      the service whose image it runs
  values     the section of the values with its resources, placement and further variables
  command    a list
  needs      names from _needs.tpl
  env        optional: variables of its own
  container  optional: further fields of the container
  spec       optional: further fields of the pod's spec
*/}}
{{- define "gscore.pod" -}}
{{- $root := .root -}}
{{- $image := $root.Values.image -}}
{{- $scratch := dict "tmp" (dict "path" "/tmp" "source" (dict "emptyDir" dict)) -}}
{{- $pod := dict "env" (merge (dict "HOME" "/tmp") (.env | default dict)) "volumes" $scratch -}}
{{- range .needs -}}
  {{- $need := include (printf "gscore.needs.%s" .) $root | fromYaml -}}
  {{- with $need.Error }}{{ fail . }}{{ end -}}
  {{- $pod = mergeOverwrite $pod $need -}}
{{- end -}}
{{- $pod = mergeOverwrite $pod (dict "env" (.values.env | default dict) "annotations" (.values.podAnnotations | default dict)) -}}
metadata:
  labels:
    {{- include "gscore.componentSelector" (list $root .component) | nindent 4 }}
  {{- with $pod.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  # Service links would set variables such as GSCORE_PORT to Docker-style URLs.
  enableServiceLinks: false
  automountServiceAccountToken: {{ has "launcher" .needs }}
  securityContext:
    {{- toYaml $root.Values.podSecurityContext | nindent 4 }}
  {{- with $image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with .values.runtimeClassName }}
  runtimeClassName: {{ quote . }}
  {{- end }}
  {{- with merge (pick .values "nodeSelector" "tolerations" "affinity") (.spec | default dict) }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: "{{ $image.prefix }}-{{ .image }}:{{ .values.imageTag | default $image.tag | default $root.Chart.AppVersion }}"
      imagePullPolicy: {{ $image.pullPolicy }}
      command: {{ toJson .command }}
      env:
        {{- range $name, $source := $pod.envSources }}
        {{- if hasKey $pod.env $name }}{{ fail (printf "%s comes from a Secret, so it cannot be set in env" $name) }}{{ end }}
        - {name: {{ $name }}, valueFrom: {{ toJson $source }}}
        {{- end }}
        {{- range $name, $value := $pod.env }}
        {{- /* By way of JSON, since Go would print a large number with an exponent. */}}
        - {name: {{ quote $name }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}}
        {{- end }}
      {{- with $pod.envSecret }}
      envFrom:
        - secretRef: {name: {{ quote . }}}
      {{- end }}
      {{- $resources := deepCopy .values.resources }}
      {{- with .values.gpus }}{{ $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" .)) }}{{ end }}
      resources:
        {{- toYaml $resources | nindent 8 }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        {{- range $name, $volume := $pod.volumes }}
        - {name: {{ $name }}, mountPath: {{ $volume.path }}{{ if $volume.readOnly }}, readOnly: true{{ end }}}
        {{- end }}
      {{- with .container }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  volumes:
    {{- range $name, $volume := $pod.volumes }}
    - {{ merge (dict "name" $name) $volume.source | toJson }}
    {{- end }}
{{- end }}

{{/* A pod that runs one short command in the orchestrator's image. It takes root, component, command and needs. */}}
{{- define "gscore.commandPod" -}}
{{- $values := pick .root.Values.orchestrator "imageTag" "nodeSelector" "tolerations" -}}
{{- $_ := set $values "resources" (fromYaml "{requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}") -}}
{{- include "gscore.pod" (merge (dict "image" "orchestrator" "values" $values "spec" (dict "restartPolicy" "Never")) .) }}
{{- end }}
