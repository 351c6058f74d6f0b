web_ui = $(srcdir)/memq/web/ui
web_ui_files = $(shell cd $(web_ui) && find . -name node_modules -prune -o -type f -print)

if WEB_PREBUILT
web_assets = $(srcdir)/memq/web/prebuilt
else
web_assets = memq/web/built

$(web_ui)/node_modules/.package-lock.json: $(web_ui)/package-lock.json
	$(AM_V_GEN)cd $(web_ui) && $(NPM) ci --loglevel=error || \
	    { echo "To build without npm's packages, use a release tarball or configure --disable-web." >&2; exit 1; }
	$(AM_V_at)touch $@

# One run writes all of the folder.
memq/web/built/index.html: $(web_ui)/node_modules/.package-lock.json $(addprefix $(web_ui)/,$(web_ui_files))
	$(AM_V_GEN)$(NODE) $(web_ui)/build.mjs $(@D) && touch $@
endif

CLEANFILES += memq/web/built/*

if WEB
tool_PROGRAMS += tooldir/memq-web
tooldir_memq_web_CPPFLAGS = $(AM_CPPFLAGS) $(MICROHTTPD_CFLAGS) -DMEMQ_WEB_BUILT=\"$(web_assets)\"
tooldir_memq_web_LDADD = $(CLI_LIBS) $(MICROHTTPD_LIBS)
tooldir_memq_web_SOURCES = \
	memq/web/access.c memq/web/access.h memq/web/api.c memq/web/api.h memq/web/assets.c memq/web/assets.h \
	memq/web/catalog.c memq/web/catalog.h memq/web/excerpt.c memq/web/excerpt.h memq/web/html_report.c \
	memq/web/html_report.h memq/web/http.c memq/web/http.h memq/web/main.c memq/web/pool.c memq/web/pool.h \
	memq/web/queries.c memq/web/queries.h memq/web/serve.c memq/web/serve.h memq/web/sources.c \
	memq/web/sources.h memq/web/values.c memq/web/values.h

memq/web/tooldir_memq_web-assets.$(OBJEXT): $(web_assets)/index.html

dist-web: $(web_assets)/index.html
	$(MKDIR_P) $(distdir)/memq/web/prebuilt $(distdir)/memq/web/ui
	cp $(web_assets)/* $(distdir)/memq/web/prebuilt
	tar -c -C $(web_ui) $(web_ui_files) | tar -x -C $(distdir)/memq/web/ui
else
dist-web:
	@echo "A tarball carries the built pages, so it needs configure --enable-web." >&2; exit 1
endif

.PHONY: dist-web
dist-hook: dist-web
