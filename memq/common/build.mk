noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	memq/common/abridge.c \
	memq/common/abridge.h \
	memq/common/place.h \
	memq/common/profile_format.h \
	memq/common/profile_path.c \
	memq/common/profile_path.h \
	memq/common/runtime_dir.c \
	memq/common/runtime_dir.h \
	memq/common/sql_functions.c \
	memq/common/sql_functions.h \
	sql/embedded.h
nodist_libcommon_a_SOURCES = $(SQL_EMBEDDED)
