"""The rows of an analysis, and of SQL on converted tables."""

import json

import duckdb

from support.programs import otfmill
from support.tables import table_names


def analysed(*arguments):
    return json.loads(otfmill(*arguments, "--format", "json").stdout)


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def database(folder):
    """A DuckDB connection with a view for each table of a converted folder."""
    connection = duckdb.connect()
    for name in table_names(folder):
        connection.sql(f"CREATE VIEW \"{name}\" AS FROM '{folder / name}/*.parquet'")
    return connection
