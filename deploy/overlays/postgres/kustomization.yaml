# Several replicas of each program, with all state in your PostgreSQL and your forge.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cs-workers
resources:
  - ../../base
  - policies.yaml
configMapGenerator:
  - name: lugger
    files: [lugger.toml]
patches:
  - path: hub.yaml
replicas:
  - {name: hub, count: 2}
  - {name: trawl, count: 3}
  - {name: bellbuoy, count: 2}
images:
  - {name: localhost/lugger, newName: localhost/lugger, newTag: 0.1.0}
  - {name: localhost/trawl, newName: localhost/trawl, newTag: 0.1.0}
  - {name: localhost/bellbuoy, newName: localhost/bellbuoy, newTag: 0.1.0}
