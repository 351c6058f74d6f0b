ANALYSES += errors
ANALYSIS_OPTION_SOURCES += memq/analyses/errors/options.c
ANALYSIS_TOOL_SOURCES += \
	memq/analyses/errors/checks/accesses.c \
	memq/analyses/errors/checks/accesses.h \
	memq/analyses/errors/checks/allocator.c \
	memq/analyses/errors/checks/allocator.h \
	memq/analyses/errors/checks/contracts.c \
	memq/analyses/errors/checks/contracts.h \
	memq/analyses/errors/checks/kernel.c \
	memq/analyses/errors/checks/kernel.h \
	memq/analyses/errors/checks/requests.c \
	memq/analyses/errors/checks/requests.h \
	memq/analyses/errors/checks/strings.c \
	memq/analyses/errors/checks/strings.h \
	memq/analyses/errors/instrument/bits.c \
	memq/analyses/errors/instrument/bits.h \
	memq/analyses/errors/instrument/conjunctions.c \
	memq/analyses/errors/instrument/conjunctions.h \
	memq/analyses/errors/instrument/expressions.c \
	memq/analyses/errors/instrument/expressions.h \
	memq/analyses/errors/instrument/fast.c \
	memq/analyses/errors/instrument/fast.h \
	memq/analyses/errors/instrument/footprint.c \
	memq/analyses/errors/instrument/footprint.h \
	memq/analyses/errors/instrument/full.c \
	memq/analyses/errors/instrument/full.h \
	memq/analyses/errors/instrument/plan.c \
	memq/analyses/errors/instrument/plan.h \
	memq/analyses/errors/instrument/rule_table.c \
	memq/analyses/errors/instrument/rule_table.h \
	memq/analyses/errors/instrument/rules.c \
	memq/analyses/errors/instrument/rules.h \
	memq/analyses/errors/leaks/check.c \
	memq/analyses/errors/leaks/check.h \
	memq/analyses/errors/leaks/leaks.c \
	memq/analyses/errors/leaks/leaks.h \
	memq/analyses/errors/leaks/records.c \
	memq/analyses/errors/leaks/records.h \
	memq/analyses/errors/memory/address_space.c \
	memq/analyses/errors/memory/address_space.h \
	memq/analyses/errors/memory/blocks.c \
	memq/analyses/errors/memory/blocks.h \
	memq/analyses/errors/memory/bounds.c \
	memq/analyses/errors/memory/bounds.h \
	memq/analyses/errors/memory/guarded_heap.c \
	memq/analyses/errors/memory/guarded_heap.h \
	memq/analyses/errors/memory/move_budget.c \
	memq/analyses/errors/memory/move_budget.h \
	memq/analyses/errors/memory/origins.c \
	memq/analyses/errors/memory/origins.h \
	memq/analyses/errors/memory/registers.c \
	memq/analyses/errors/memory/registers.h \
	memq/analyses/errors/memory/stack.c \
	memq/analyses/errors/memory/stack.h \
	memq/analyses/errors/report/fault.h \
	memq/analyses/errors/report/log.c \
	memq/analyses/errors/report/log.h \
	memq/analyses/errors/report/messages.c \
	memq/analyses/errors/report/messages.h \
	memq/analyses/errors/report/monitor.c \
	memq/analyses/errors/report/monitor.h \
	memq/analyses/errors/report/report.c \
	memq/analyses/errors/report/report.h \
	memq/analyses/errors/report/suppressions.c \
	memq/analyses/errors/report/suppressions.h \
	memq/analyses/errors/tool/hooks.c \
	memq/analyses/errors/state.h
ANALYSIS_TABLE_SOURCES += memq/analyses/errors/server/tables.c
ANALYSIS_VIEWS += memq/analyses/errors/sql/views.sql
ANALYSIS_SCRIPT_FILES += \
	memq/analyses/errors/sql/scripts/error.sql \
	memq/analyses/errors/sql/scripts/undefined.sql
ANALYSIS_REPORT_FIRST += \
	memq/analyses/errors/sql/report/errors.sql \
	memq/analyses/errors/sql/report/_closing_errors.sql
