"""Reading and showing tables, for the kits that handle CSV, Excel and SQL."""
