# One node. The hub's SQLite database and Bellbuoy's repositories share a volume.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cs-workers
resources:
  - ../../base
  - volume.yaml
configMapGenerator:
  - name: lugger
    files: [lugger.toml]
patches:
  - path: storage.yaml
images:
  - {name: localhost/lugger, newName: localhost/lugger, newTag: 0.1.0}
  - {name: localhost/trawl, newName: localhost/trawl, newTag: 0.1.0}
  - {name: localhost/bellbuoy, newName: localhost/bellbuoy, newTag: 0.1.0}
