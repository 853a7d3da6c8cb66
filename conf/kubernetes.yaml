# kubectl apply -f conf/kubernetes.yaml
# The driver runs in the job's own pod, so a night that fails is a job that fails. In cluster mode,
# spark-submit would exit with 0. The service account needs Spark's usual right to make pods.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: ppi-spark-nightly
spec:
  schedule: "0 6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          serviceAccountName: spark
          restartPolicy: Never
          containers:
            - name: driver
              image: ppi-spark:latest
              imagePullPolicy: IfNotPresent
              resources:
                requests: {cpu: 1, memory: 3Gi}
              env:
                - {name: SOURCE, value: "https://ftp.ncbi.nlm.nih.gov/pubmed"}
                - {name: STORE, value: "s3://my-bucket/store"}
                - {name: LISTS, value: "s3://my-bucket/lists"}
                - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
                - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
                - {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: s3, key: access-key}}}
                - {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: s3, key: secret-key}}}
              args:
                - bash
                - -ec
                - |
                  "$SPARK_HOME/bin/spark-submit" --properties-file /opt/ppi-spark/conf/kubernetes.conf \
                    --conf "spark.driver.host=$POD_IP" \
                    --conf "spark.kubernetes.driver.pod.name=$POD_NAME" \
                    --conf "spark.kubernetes.namespace=$POD_NAMESPACE" \
                    /opt/ppi-spark/jobs/nightly.py "$SOURCE" --store "$STORE" --out "$LISTS"
                  ppi-spark status --store "$STORE" --check
