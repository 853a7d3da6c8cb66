"""An Airflow 3 DAG for the nightly run. Set the params to your own places."""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

PARAMS = {
    "home": "/opt/ppi-spark",
    "spark_conf": "conf/yarn.conf",
    "source": "https://ftp.ncbi.nlm.nih.gov/pubmed",
    "store": "s3://my-bucket/store",
    "lists": "s3://my-bucket/lists",
}


def step(name: str, command: str, **options: object) -> BashOperator:
    """The params reach the shell as variables, so a space or a quote in one stays text."""
    return BashOperator(
        task_id=name,
        bash_command=f"source .venv/bin/activate && {command}",
        cwd="{{ params.home }}",
        env={key.upper(): f"{{{{ params.{key} }}}}" for key in PARAMS if key != "home"},
        append_env=True,
        **options,
    )


# One run makes up for every missed night, so Airflow need not catch up. A retry is always safe.
with DAG(
    "ppi_spark_nightly",
    schedule="0 6 * * *",
    start_date=datetime(2026, 1, 1),
    catchup=False,
    max_active_runs=1,
    params=PARAMS,
):
    nightly = step(
        "nightly",
        'spark-submit --properties-file "$SPARK_CONF" '
        'jobs/nightly.py "$SOURCE" --store "$STORE" --out "$LISTS"',
        retries=3,
        retry_delay=timedelta(minutes=30),
    )
    vacuum = step("vacuum", 'ppi-spark vacuum --store "$STORE"')
    # It fails the run when the nights succeed but a person is needed, as when no new file comes.
    check = step("check", 'ppi-spark status --store "$STORE" --check')
    nightly >> vacuum >> check
