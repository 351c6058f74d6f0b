include_HEADERS += memq/memq.h

valgrind_archive = $(VALGRIND_LIBDIR)/valgrind/lib$(1)-amd64-linux.a

tool_PROGRAMS += tooldir/memq-amd64-linux tooldir/vgpreload_memq-amd64-linux.so

tooldir_memq_amd64_linux_SOURCES = $(PROFILE_SOURCES) $(RECORDER_SOURCES) \
	memq/tool/allocator.c \
	memq/tool/allocator.h \
	memq/tool/allocator_call.c \
	memq/tool/allocator_call.h \
	memq/tool/allocator_stats.c \
	memq/tool/allocator_stats.h \
	memq/tool/amd64.c \
	memq/tool/amd64.h \
	memq/tool/ancestry.c \
	memq/tool/ancestry.h \
	memq/tool/arena_file.c \
	memq/tool/arena_file.h \
	memq/tool/core_private.c \
	memq/tool/core_private.h \
	memq/tool/error_manager.c \
	memq/tool/error_manager.h \
	memq/tool/file_names.c \
	memq/tool/file_names.h \
	memq/tool/fork.c \
	memq/tool/fork.h \
	memq/tool/gate.c \
	memq/tool/gate.h \
	memq/tool/guest.c \
	memq/tool/guest.h \
	memq/tool/heap_host.c \
	memq/tool/heap_host.h \
	memq/tool/instrument.c \
	memq/tool/instrument.h \
	memq/tool/interception.c \
	memq/tool/interception.h \
	memq/tool/interrupts.c \
	memq/tool/interrupts.h \
	memq/tool/ir.h \
	memq/tool/kernel.c \
	memq/tool/kernel.h \
	memq/tool/leak_suppressions.c \
	memq/tool/leak_suppressions.h \
	memq/tool/lifecycle.c \
	memq/tool/lifecycle.h \
	memq/tool/link.c \
	memq/tool/link.h \
	memq/tool/main.c \
	memq/tool/memory_hooks.c \
	memq/tool/memory_hooks.h \
	memq/tool/modules.c \
	memq/tool/modules.h \
	memq/tool/observer.c \
	memq/tool/observer.h \
	memq/tool/options.c \
	memq/tool/options.h \
	memq/tool/privileges.c \
	memq/tool/privileges.h \
	memq/tool/requests.c \
	memq/tool/requests.h \
	memq/tool/server_environment.c \
	memq/tool/server_environment.h \
	memq/tool/spawn.c \
	memq/tool/spawn.h \
	memq/tool/stamps.c \
	memq/tool/stamps.h \
	memq/tool/survey.c \
	memq/tool/survey.h \
	memq/tool/syscall_hooks.c \
	memq/tool/syscall_hooks.h \
	memq/tool/thread_hooks.c \
	memq/tool/thread_hooks.h \
	memq/tool/transfers.c \
	memq/tool/transfers.h \
	memq/tool/translation.h \
	memq/tool/valgrind.h
tooldir_memq_amd64_linux_CPPFLAGS = -I$(srcdir) -isystem $(VALGRIND_INCLUDEDIR) -DMEMQ_VERSION='"$(VERSION)"' \
	-DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1
# A tool has no libc and no thread-local storage. The pattern below puts these after the user's flags too,
# which may ask for both.
TOOL_CFLAGS = -fno-builtin -fno-stack-protector -fno-pie -fcf-protection=none -fno-sanitize=all -U_FORTIFY_SOURCE
tooldir/memq-amd64-%: override CFLAGS += $(TOOL_CFLAGS)
tooldir_memq_amd64_linux_CFLAGS = -std=gnu11 $(WARNINGS) $(PROFILE_CFLAGS) $(TOOL_CFLAGS)
tooldir_memq_amd64_linux_LDFLAGS = -static -no-pie -nodefaultlibs -nostartfiles -u _start \
	-Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) \
	-Wl,--wrap=do_iropt_BB,--wrap=vgPlain_am_get_advisory,--wrap=vgModuleLocal_read_debuginfo_dwarf3 \
	-Wl,--wrap=vgModuleLocal_new_dwarf3_reader,--wrap=vgPlain_load_suppressions \
	-Wl,--wrap=vgPlain_gdbserver_report_signal,--wrap=vgPlain_getenv \
	-Wl,--wrap=vgPlain_redir_do_lookup,--wrap=vgPlain_am_mmap_client_heap,--wrap=vgPlain_show_all_errors \
	-Wl,--wrap=vgPlain_am_extend_map_client,--wrap=vgPlain_read \
	-Wl,--wrap=vgPlain_am_get_advisory_client_simple,--wrap=vgPlain_am_is_valid_for_client_or_free_or_resvn
tooldir_memq_amd64_linux_LDADD = $(call valgrind_archive,coregrind) $(call valgrind_archive,vex) -lgcc \
	$(call valgrind_archive,gcc-sup)
tooldir_memq_amd64_linux_DEPENDENCIES =

tooldir_vgpreload_memq_amd64_linux_so_SOURCES = memq/tool/stubs.c
tooldir_vgpreload_memq_amd64_linux_so_CFLAGS = $(WARNINGS)
memq/tool/tooldir_vgpreload%: override CFLAGS += -g0 -fno-lto -fno-sanitize=all
tooldir_vgpreload_memq_amd64_linux_so_LINK = $(CC) -shared -nostdlib -o $@

# Valgrind looks for everything in VALGRIND_LIB, so the tool directory links to the stock files.
link_stock_tools = for file in $(VALGRIND_TOOLDIR)/*; do \
	case $$file in *memq*) ;; *) ln -sfn "$$file" $(1)/ ;; esac; done

all-local: tooldir/default.supp
tooldir/default.supp:
	$(AM_V_GEN)$(MKDIR_P) tooldir && $(call link_stock_tools,tooldir)

# With the default prefix, the stock directory links back, so that plain `valgrind --tool=memq` works.
TOOL_FILES = memq-amd64-linux vgpreload_memq-amd64-linux.so memq-server
is_system_prefix = case "$(prefix)" in /usr | /usr/local) true ;; *) false ;; esac

install-data-hook:
	$(call link_stock_tools,"$(DESTDIR)$(tooldir)")
	if $(is_system_prefix); then \
		$(MKDIR_P) "$(DESTDIR)$(VALGRIND_TOOLDIR)" && for file in $(TOOL_FILES); do \
			ln -sfn "$(tooldir)/$$file" "$(DESTDIR)$(VALGRIND_TOOLDIR)/" || exit; done; \
	fi

.PHONY: uninstall-tool-links
uninstall-tool-links:
	if $(is_system_prefix); then for file in $(TOOL_FILES); do rm -f "$(DESTDIR)$(VALGRIND_TOOLDIR)/$$file"; done; fi
	rm -rf "$(DESTDIR)$(tooldir)"

clean-local:
	rm -rf tooldir
