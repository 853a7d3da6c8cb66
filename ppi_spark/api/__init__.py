"""The Python API. It calls the same code as the command, and starts no JVM. Import it from `ppi_spark`."""
