# The optional analyses, which --collect turns on. The build.mk of each adds its name and its sources to these.
ANALYSES =
ANALYSIS_OPTION_SOURCES =
ANALYSIS_TOOL_SOURCES =
ANALYSIS_TABLE_SOURCES =
ANALYSIS_VIEWS =
ANALYSIS_SCRIPT_FILES =
# Sections for the end of the report, and for its top.
ANALYSIS_REPORT =
ANALYSIS_REPORT_FIRST =

# Hooks are called in this order. `errors` may leave a translation before `loops` has added anything for an instruction.
include %D%/variables/build.mk
include %D%/cache/build.mk
include %D%/errors/build.mk
include %D%/flow/build.mk
include %D%/loops/build.mk
include %D%/contexts/build.mk

BUILT_SOURCES += memq_analyses.h
CLEANFILES += memq_analyses.h
memq_analyses.h: Makefile
	$(AM_V_GEN)echo '#define MEMQ_ANALYSES(X) $(foreach name,$(ANALYSES),X($(name)))' > $@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }
