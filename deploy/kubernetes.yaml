# First: kubectl create secret tls racewalk-tls --cert cert.pem --key key.pem
# Then push the image of deploy/Dockerfile to your registry, and name it below.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: racewalk
spec:
  # One daemon owns the database, so there is never a second replica.
  replicas: 1
  serviceName: racewalk
  selector:
    matchLabels: {app: racewalk}
  template:
    metadata:
      labels: {app: racewalk}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: racewalk
          image: racewalk:0.1.0
          env:
            - {name: RACEWALK_TLS_CERT, value: /tls/tls.crt}
            - {name: RACEWALK_TLS_KEY, value: /tls/tls.key}
          ports:
            - {name: grpc, containerPort: 7223}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: grpc, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: grpc, scheme: HTTPS}
            periodSeconds: 20
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: racewalk-tls, defaultMode: 288} # 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: racewalk
spec:
  type: LoadBalancer
  selector: {app: racewalk}
  ports:
    - {name: grpc, port: 7223, targetPort: grpc}
