"""Collects rows with PySpark's toArrow, on loopback. Takes the number of rows, and Arrow's codec: none or lz4."""

import os
import sys

import pyarrow.compute
from pyspark.sql import SparkSession

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
settings = {
    "spark.ui.enabled": False,
    "spark.ui.showConsoleProgress": False,
    "spark.log.level": "ERROR",
    "spark.driver.memory": "4g",
    "spark.sql.execution.arrow.compression.codec": sys.argv[2],
}
with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
    table = spark.range(int(sys.argv[1])).selectExpr("id", "id / 7 as price", "repeat(string(id), 8) as note").toArrow()
    print(table.num_rows, "rows, checksum", pyarrow.compute.sum(pyarrow.compute.binary_length(table["note"])))
