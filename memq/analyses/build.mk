# Each analysis adds its sources to these: the tool's, and the server's.
RECORDER_SOURCES = memq/analyses/list.h memq/analyses/recorder.c memq/analyses/recorder.h
ANALYSIS_TABLE_SOURCES = memq/analyses/tables.c memq/analyses/tables.h

include memq/analyses/cache/build.mk
include memq/analyses/errors/build.mk
include memq/analyses/variables/build.mk
include memq/analyses/flow/build.mk
include memq/analyses/loops/build.mk
