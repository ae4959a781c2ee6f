# kubectl create secret generic vnpu --from-literal=token="$(openssl rand -hex 16)"
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - server.yaml
  - service.yaml
  - clients.yaml
images:
  - name: vnpu
    newName: vnpu  # Where you pushed the image.
    newTag: latest
