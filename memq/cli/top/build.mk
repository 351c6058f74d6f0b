libcli_a_SOURCES += \
	memq/cli/commands/top.c \
	memq/cli/top/charts.c memq/cli/top/charts.h \
	memq/cli/top/dashboard.c memq/cli/top/dashboard.h \
	memq/cli/top/figures.c memq/cli/top/figures.h \
	memq/cli/top/screen.c memq/cli/top/screen.h \
	memq/cli/top/site_list.c memq/cli/top/site_list.h \
	memq/cli/top/site_page.c memq/cli/top/site_page.h
