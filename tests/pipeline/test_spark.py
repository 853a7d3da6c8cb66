"""How work is divided among Spark's tasks."""

from hypothesis import given
from hypothesis import strategies as st

from ppi_spark.spark.runner import balance
from ppi_spark.spark.tasks import SparkRunner


@given(st.lists(st.integers(1, 1000), min_size=1), st.integers(1, 9))
def test_every_item_is_in_one_task_and_the_tasks_are_even(sizes, tasks):
    shares = balance(sizes, tasks)
    assert sorted(item for share in shares for item in share) == list(range(len(sizes)))
    loads = [sum(sizes[item] for item in share) for share in shares]
    assert max(loads) - min(loads) <= max(sizes)


def test_a_huge_item_starts_first_and_alone():
    assert balance([1] * 50 + [200] + [1] * 50, 4)[0] == [50]


def test_a_cluster_whose_executors_have_yet_to_join_still_gets_a_task_for_each_item(spark, monkeypatch):
    from pyspark import TaskContext

    monkeypatch.setattr(SparkRunner, "is_local", False)
    tasks = SparkRunner().map(lambda _: TaskContext.get().partitionId(), range(21), "Testing")
    assert len(set(tasks)) == 21


def test_results_come_in_the_order_of_the_items(spark):
    items = [3, 900, 0, 41, 7] * 8
    assert SparkRunner().map(str, items, "Testing", size=int) == list(map(str, items))
