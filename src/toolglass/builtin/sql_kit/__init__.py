"""The `sql` kit: look into a SQLite or PostgreSQL database, and never change it."""

from toolglass.builtin.sql_kit.tools import sql

__all__ = ["sql"]
