"""Where tasks run, in this process or on Spark. It is the only code that imports PySpark."""
