{{- $tokens := include "gscore.tokensSecret" . }}
{{- if not (or .Values.tokens.existingSecret (lookup "v1" "Secret" .Release.Namespace $tokens)) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "gscore.metadata" (list . "tokens") | nindent 2 }}
  annotations:
    # Made once and left outside the release, so that no upgrade changes a token and no rollback
    # brings back a revoked one.
    helm.sh/hook: pre-install,pre-upgrade
data:
  {{- range list "admin-tokens" "caller-tokens" "service-token" "test-token" "nightly-token" }}
  {{ . }}: {{ randAlphaNum 40 | b64enc }}
  {{- end }}
{{- end }}
{{- with .Values.models.keys }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "gscore.metadata" (list $ "provider-keys") | nindent 2 }}
data:
  {{- range $name, $key := . }}
  {{ quote $name }}: {{ b64enc $key | quote }}
  {{- end }}
{{- end }}
