ANALYSES += contexts
ANALYSIS_OPTION_SOURCES += memq/analyses/contexts/options.c
ANALYSIS_TOOL_SOURCES += memq/analyses/contexts/hooks.c memq/analyses/contexts/state.h
ANALYSIS_TABLE_SOURCES += memq/analyses/contexts/tables.c
