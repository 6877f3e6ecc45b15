apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
resources:
  - rbac.yaml
  - daemonset.yaml
configMapGenerator:
  - name: jetdoctor-npd
    files:
      - jetdoctor-monitor.json
images:
  - name: jetdoctor-npd
    newName: registry.example.com/jetdoctor-npd # where you pushed the image
