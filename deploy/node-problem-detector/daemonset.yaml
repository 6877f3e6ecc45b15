apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: jetdoctor-npd
spec:
  selector:
    matchLabels:
      app: jetdoctor-npd
  template:
    metadata:
      labels:
        app: jetdoctor-npd
    spec:
      serviceAccountName: jetdoctor-npd
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: arm64
      tolerations:
        - operator: Exists
      containers:
        - name: detector
          image: jetdoctor-npd
          args:
            - --config.custom-plugin-monitor=/config/jetdoctor-monitor.json
            - --port=0
            - --prometheus-port=0
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            requests:
              cpu: 10m
              memory: 48Mi
            limits:
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: node
              mountPath: /host
              readOnly: true
              mountPropagation: HostToContainer
            - name: config
              mountPath: /config
              readOnly: true
      volumes:
        - name: node
          hostPath:
            path: /
            type: Directory
        - name: config
          configMap:
            name: jetdoctor-npd
