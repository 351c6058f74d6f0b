# In the order in which they are run.
SQL_SCHEMA =
