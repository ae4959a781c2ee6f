# A pod for each core of the IBSet example. A pod's index is its rank, and the Job's name gives
# the device's.
apiVersion: batch/v1
kind: Job
metadata:
  name: vnpu-handoff
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 0  # A failure is the verdict.
  template:
    metadata:
      labels:
        app.kubernetes.io/name: vnpu
        app.kubernetes.io/component: client
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: client
          image: vnpu
          imagePullPolicy: Always
          args: [run, /usr/local/share/vnpu/examples/handoff.npu]
          env:
            - {name: VNPU_SERVER, value: "vnpu:50051"}
            - {name: VNPU_RANKS, value: "2"}  # As `completions`, which a pod is not told.
            # The server may still be pulling its image.
            - {name: VNPU_CONNECT_TIMEOUT, value: 5m}
            - name: VNPU_TOKEN
              valueFrom:
                secretKeyRef: {name: vnpu, key: token}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
