apiVersion: v1
kind: Service
metadata:
  name: vnpu
spec:
  selector:
    app.kubernetes.io/name: vnpu
    app.kubernetes.io/component: server
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: metrics, port: 9090, targetPort: metrics}
