# An image for Spark on Kubernetes, as driver and executor. See docs/clusters.md.
# SPARK must be the version of PySpark that submits the job.
ARG SPARK=4.3.0
FROM apache/spark:${SPARK} AS spark

FROM python:3.12-slim-bookworm
ARG SPARK
RUN apt-get update && apt-get install --yes --no-install-recommends \
    default-jre-headless gosu libnss-wrapper procps tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=spark /opt/spark /opt/spark
COPY --from=spark /opt/entrypoint.sh /opt/entrypoint.sh

WORKDIR /opt/ppi-spark
COPY pyproject.toml README.md LICENSE ./
COPY ppi_spark ppi_spark
COPY jobs jobs
COPY conf conf
RUN pip install --no-cache-dir "pyspark==${SPARK}" '.[cloud]' && useradd --system --uid 185 spark \
    && install --directory --owner spark /opt/spark/work-dir /var/cache/numba

ENV SPARK_HOME=/opt/spark JAVA_HOME=/usr/lib/jvm/default-java NUMBA_CACHE_DIR=/var/cache/numba
WORKDIR /opt/spark/work-dir
USER spark
# Kernels are compiled for this kind of processor. On another kind, a pod compiles them again.
RUN ppi-spark prepare
ENTRYPOINT ["/opt/entrypoint.sh"]
