include_HEADERS += memq/memq.h

valgrind_archive = $(VALGRIND_LIBDIR)/valgrind/lib$(1)-amd64-linux.a

tool_PROGRAMS += tooldir/memq-amd64-linux tooldir/vgpreload_memq-amd64-linux.so

TOOL_SOURCES = %D%/analysis/counting.c %D%/analysis/counting.h \
	%D%/instrument/stretches.c %D%/instrument/stretches.h \
	%D%/code/interpreter.c %D%/code/interpreter.h %D%/instrument/interpreter_loop.c \
	%D%/instrument/interpreter_loop.h \
	%D%/analysis/hooks.c %D%/analysis/hooks.h %D%/code/interception.c %D%/code/interception.h \
	%D%/code/modules.c %D%/code/modules.h %D%/heap/allocator.c %D%/heap/allocator.h %D%/heap/allocator_call.c \
	%D%/heap/allocator_call.h %D%/heap/allocator_stats.c %D%/heap/allocator_stats.h %D%/heap/backing.c \
	%D%/heap/backing.h %D%/heap/heap.c %D%/heap/heap.h %D%/heap/leak_suppressions.c \
	%D%/heap/leak_suppressions.h %D%/heap/observer.c %D%/heap/observer.h %D%/heap/quarantine.c \
	%D%/heap/quarantine.h %D%/heap/slab_memory.c %D%/heap/slab_memory.h \
	%D%/heap/slabs.c %D%/heap/slabs.h %D%/hooks/exit_hooks.c %D%/hooks/exit_hooks.h \
	%D%/hooks/memory_hooks.c %D%/hooks/memory_hooks.h %D%/hooks/requests.c %D%/hooks/requests.h \
	%D%/hooks/syscall_hooks.c %D%/hooks/syscall_hooks.h %D%/hooks/thread_hooks.c %D%/hooks/thread_hooks.h \
	%D%/instrument/pool_functions.c %D%/instrument/pool_functions.h %D%/pools/carving.c %D%/pools/carving.h \
	%D%/pools/declared_blocks.c %D%/pools/declared_blocks.h %D%/pools/pool_calls.c %D%/pools/pool_calls.h \
	%D%/pools/stores.c %D%/pools/stores.h \
	%D%/hooks/debugger.c %D%/hooks/debugger.h %D%/instrument/watches.c %D%/instrument/watches.h \
	%D%/traces/targets.c %D%/traces/targets.h %D%/traces/tracing.c %D%/traces/tracing.h \
	%D%/traces/watchpoints.c %D%/traces/watchpoints.h %D%/traces/writes.c %D%/traces/writes.h \
	%D%/valgrind/gdbserver.c %D%/valgrind/gdbserver.h \
	%D%/instrument/allocators.c %D%/instrument/allocators.h %D%/instrument/fallback.c \
	%D%/instrument/fallback.h %D%/instrument/instrument.c \
	%D%/instrument/instrument.h %D%/instrument/stamps.c %D%/instrument/stamps.h %D%/instrument/survey.c \
	%D%/instrument/survey.h %D%/instrument/transfers.c %D%/instrument/transfers.h \
	%D%/instrument/translation.h %D%/main.c \
	%D%/process/fork.c %D%/process/fork.h %D%/process/host.c %D%/process/interrupts.c \
	%D%/process/interrupts.h %D%/process/lifecycle.c %D%/process/lifecycle.h \
	%D%/process/options.c %D%/process/options.h %D%/process/privileges.c \
	%D%/process/privileges.h \
	%D%/valgrind/core_debug_info.c %D%/valgrind/core_errors.c %D%/valgrind/core_memory.c \
	%D%/valgrind/core_private.c %D%/valgrind/core_private.h %D%/valgrind/core_translation.c \
	%D%/valgrind/core_unwinding.c \
	%D%/valgrind/error_manager.c %D%/valgrind/error_manager.h %D%/valgrind/guest.c %D%/valgrind/guest.h \
	%D%/valgrind/ir.h %D%/valgrind/kernel.h %D%/process/stack_traces.c \
	%D%/process/stack_traces.h %D%/valgrind/valgrind.h

tooldir_memq_amd64_linux_SOURCES = $(TOOL_SOURCES) $(RECORDING_READERS) $(RECORDING_WRITERS) $(ARCH_TOOL_SOURCES) \
	$(OPTION_SOURCES) $(PROCESS_SOURCES) $(ANALYSIS_TOOL_SOURCES)
tooldir_memq_amd64_linux_CPPFLAGS = $(INCLUDE_PATH) -D_GNU_SOURCE -isystem $(VALGRIND_INCLUDEDIR) -DMEMQ_VERSION='"$(VERSION)"' \
	$(ARCH_VALGRIND_FLAGS)
# A tool has no libc and no thread-local storage. The pattern below puts these after the user's flags too,
# which may ask for both.
TOOL_CFLAGS = -fno-builtin -fno-stack-protector -fno-pie -fcf-protection=none -fno-sanitize=all -U_FORTIFY_SOURCE
tooldir/memq-amd64-%: override CFLAGS += $(TOOL_CFLAGS)
tooldir_memq_amd64_linux_CFLAGS = -std=gnu11 $(WARNINGS) $(RECORDING_CFLAGS) $(TOOL_CFLAGS)
tooldir_memq_amd64_linux_LDFLAGS = -static -no-pie -nodefaultlibs -nostartfiles -u _start \
	-Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) \
	-Wl,--wrap=do_iropt_BB,--wrap=vgPlain_am_get_advisory,--wrap=vgModuleLocal_read_debuginfo_dwarf3 \
	-Wl,--wrap=vgModuleLocal_new_dwarf3_reader,--wrap=vgPlain_load_suppressions \
	-Wl,--wrap=vgPlain_gdbserver_report_signal,--wrap=vgPlain_getenv,--wrap=server_main \
	-Wl,--wrap=vgPlain_redir_do_lookup,--wrap=vgPlain_am_mmap_client_heap,--wrap=vgPlain_show_all_errors \
	-Wl,--wrap=vgPlain_am_extend_map_client,--wrap=vgPlain_read,--wrap=vgPlain_record_ExeContext \
	-Wl,--wrap=vgPlain_pp_StackTrace,--wrap=vgPlain_print_preamble,--wrap=vgPlain_logging_atfork_child \
	-Wl,--wrap=vgModuleLocal_read_callframe_info_dwarf3,--wrap=vgPlain_use_CF_info \
	-Wl,--wrap=vgModuleLocal_img_strcmp_c,--wrap=vgPlain_add_suppression_file \
	-Wl,--wrap=LibVEX_Translate,--wrap=vexSetAllocModeTEMP_and_clear,--wrap=sanityCheckIRSB \
	-Wl,--wrap=vgPlain_am_get_advisory_client_simple,--wrap=vgPlain_am_is_valid_for_client_or_free_or_resvn
tooldir_memq_amd64_linux_LDADD = $(call valgrind_archive,coregrind) $(call valgrind_archive,vex) -lgcc \
	$(call valgrind_archive,gcc-sup)
tooldir_memq_amd64_linux_DEPENDENCIES =

tooldir_vgpreload_memq_amd64_linux_so_SOURCES = %D%/code/stubs.c $(INTERPRETER_STUBS)
tooldir_vgpreload_memq_amd64_linux_so_CFLAGS = $(WARNINGS)
%D%/code/tooldir_vgpreload% memq/interpreters/python/tooldir_vgpreload%: \
	override CFLAGS += -g0 -fno-lto -fno-sanitize=all -fno-stack-protector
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
