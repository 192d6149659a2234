"""One Spark for all of the tests. dbt's session would start its own in each process, and that takes half a minute."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

_JAVA = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseSerialGC -XX:MetaspaceSize=1g -Xms3g -Xmn2g"
# On a few rows, compiling and replanning each query takes far longer than running it.
FOR_FEW_ROWS = {
    "spark.driver.extraJavaOptions": _JAVA,
    "spark.driver.memory": "5g",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.sources.default": "parquet",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.leafNodeDefaultParallelism": "1",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.ui.retainedExecutions": "1",
    "spark.ui.retainedJobs": "1",
    "spark.ui.retainedStages": "1",
    "spark.ui.showConsoleProgress": "false",
    # With no native library, Hadoop runs chmod for each file that it writes.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version": "2",
    "spark.hadoop.mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
}


@contextmanager
def server(settings, env):
    """Its JVM, with Hive's metastore as in dbt's session. A process finds it by PYSPARK_GATEWAY_PORT."""
    from pyspark import SparkConf
    from pyspark.java_gateway import launch_gateway

    conf = SparkConf(loadDefaults=False).setAll(settings.items()).set("spark.sql.catalogImplementation", "hive")
    with tempfile.TemporaryDirectory(prefix="tieout-server-") as folder, Path(folder, "server.log").open("w") as log:
        with mock.patch.dict(os.environ, env, SPARK_LOCAL_DIRS=folder):
            gateway = launch_gateway(conf, {"cwd": folder, "stdout": log, "stderr": log})
        try:
            with mock.patch.dict(os.environ, PYSPARK_GATEWAY_SECRET=gateway.gateway_parameters.auth_token):
                yield SimpleNamespace(port=gateway.gateway_parameters.port)
        finally:
            gateway.close()
            gateway.proc.kill()
            gateway.proc.wait()


def attach():
    """Has dbt find the server's context in this process, with a session that no earlier test has set anything in."""
    from pyspark import SparkContext
    from pyspark.java_gateway import launch_gateway

    gateway = launch_gateway()
    spark = gateway.jvm.org.apache.spark
    SparkContext(gateway=gateway, jsc=gateway.jvm.JavaSparkContext(spark.SparkContext.getOrCreate()))
    sessions = spark.sql.classic.SparkSession
    if sessions.getDefaultSession().isDefined():
        sessions.setDefaultSession(sessions.getDefaultSession().get().newSession())
