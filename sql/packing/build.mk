SQL_PACKING = sql/packing/objects.sql sql/packing/leaks.sql sql/packing/unpack.sql
EXTRA_DIST += $(SQL_PACKING)

sql/packing.c: $(SQL_PACKING)
	$(AM_V_GEN)$(call embed_sql,$(sql_inputs))
