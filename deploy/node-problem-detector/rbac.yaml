apiVersion: v1
kind: ServiceAccount
metadata:
  name: jetdoctor-npd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jetdoctor-npd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:node-problem-detector # built into Kubernetes
subjects:
  - kind: ServiceAccount
    name: jetdoctor-npd
