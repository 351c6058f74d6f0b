noinst_LIBRARIES += libclient.a
libclient_a_SOURCES = \
	memq/client/allocators.c memq/client/allocators.h memq/client/baseline.c memq/client/baseline.h \
	memq/client/connect.c memq/client/connect.h \
	memq/client/files.c memq/client/files.h memq/client/memory.c memq/client/memory.h \
	memq/client/messages.c memq/client/messages.h memq/client/older.c memq/client/older.h \
	memq/client/progress.c memq/client/progress.h \
	memq/client/script.c memq/client/script.h memq/client/target.c memq/client/target.h \
	memq/client/unpack.c memq/client/unpack.h
nodist_libclient_a_SOURCES = sql/catalog.c
