"""The `data` kit: describe, query and chart the workspace's CSV, Excel and Parquet files."""

from toolglass.builtin.data_kit.tools import data

__all__ = ["data"]
