man1_MANS = packaging/memq.1
packaging/memq.1: packaging/memq.1.in packaging/man-commands bin/memq
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/packaging/man-commands bin/memq >$@.commands && \
	    sed -e 's|@VERSION[@]|$(VERSION)|' -e 's|@docdir[@]|$(docdir)|' \
	        -e '/^@COMMANDS[@]$$/{r $@.commands' -e 'd}' $< >$@
CLEANFILES += packaging/memq.1 packaging/memq.1.commands

# Bash looks a completion up by the command's name.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/memq
packaging/memq: packaging/memq.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp $< $@
CLEANFILES += packaging/memq

# The manual keeps its folders, so that its links work where it is installed.
manual_files = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,README.md CHANGELOG.md docs/*.md docs/*/* \
	examples/*.sh examples/*/*)))
install-data-local:
	for file in $(manual_files); do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/$$(dirname $$file)" && \
	    if test -x $(srcdir)/$$file; then install='$(INSTALL_SCRIPT)'; else install='$(INSTALL_DATA)'; fi && \
	    $$install $(srcdir)/$$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

# Automake leaves the folders that it made. These hold nothing but memq's.
uninstall-folders:
	for file in $(manual_files); do rm -f "$(DESTDIR)$(docdir)/$$file"; done
	for folder in "$(DESTDIR)$(docdir)" "$(DESTDIR)$(pkgdatadir)" "$(DESTDIR)$(picoqlincludedir)"; do \
	    test ! -d "$$folder" || find "$$folder" -type d -empty -delete; \
	done
uninstall-hook: uninstall-folders uninstall-tool-links
.PHONY: uninstall-folders

EXTRA_DIST += CHANGELOG.md packaging/debian packaging/man-commands packaging/memq.1.in packaging/memq.bash
