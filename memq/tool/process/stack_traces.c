#include "memq/tool/process/stack_traces.h"

#include "memq/arch/arch.h"
#include "memq/process/host.h"
#include "memq/process/link.h"
#include "memq/recording/code/interpreted.h"
#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/error_manager.h"

#include <pub_tool_hashtable.h>

// What the server said of an address.
struct known_address {
    VgHashNode node;
    char *frames;  // as LINK_FRAMES has them
};

// Each text is "" if it is unknown.
struct printed_frame {
    Addr address;
    const HChar *object, *function, *directory, *file, *line;
};

static VgHashTable *known_addresses;
static Addr name_only;

void stack_traces_hide_inlined_at(Addr address) { name_only = address; }

void stack_traces_init(void) { known_addresses = VG_(HT_construct)("memq.stack_traces"); }

// Several modules may have had the address in turn. `object` is the one that Valgrind knows there, or "".
static uint32_t module_at(Addr address, const HChar *object) {
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!*object && segment && segment->kind == SkAnonC) return 0;
    uint32_t latest = 0;
    for (uint32_t id = MODULE_COUNT; id-- > 1;) {
        if (address < MODULES[id].start || address >= MODULES[id].end) continue;
        if (VG_STREQ(MODULES[id].path, object)) return id;
        if (!latest) latest = id;
    }
    return latest;
}

// NULL without an answer. A child that is about to exec is not worth a server.
static const char *frames_at(uint32_t module, Addr address) {
    UWord key = address + module * USER_ADDRESS_LIMIT;
    struct known_address *known = VG_(HT_lookup)(known_addresses, key);
    if (known) return known->frames;
    if (host_is_spawning()) return NULL;
    struct link_request request = {
        .verb = LINK_FRAMES, .subject = module, .address = address - MODULES[module].bias};
    struct link_reply reply = link_ask(request, NULL, -1);
    if (!reply.body || !reply.succeeded) return VG_(free)(reply.body), NULL;
    known = VG_(malloc)("memq.stack_traces", sizeof *known);
    *known = (struct known_address){{.key = key}, reply.body};
    VG_(HT_add_node)(known_addresses, known);
    return known->frames;
}

static void print_element(const HChar *name, const HChar *text) {
    if (*text) VG_(printf_xml)("      <%s>%pS</%s>\n", name, text, name);
}

static void print_as_xml(const struct printed_frame *frame) {
    VG_(printf_xml)("    <frame>\n      <ip>0x%lX</ip>\n", frame->address);
    print_element("obj", frame->object);
    print_element("fn", frame->function);
    print_element("dir", frame->directory);
    print_element("file", frame->file);
    if (*frame->file) print_element("line", frame->line);
    VG_(printf_xml)("    </frame>\n");
}

static void print_as_text(const struct printed_frame *frame, bool is_first) {
    const HChar *directory = core_shown_directory(frame->directory);
    VG_(umsg)
    ("   %s 0x%lX: %s", is_first ? "at" : "by", frame->address, *frame->function ? frame->function : "???");
    if (*frame->file)
        VG_(umsg)(" (%s%s%s:%s)", directory, *directory ? "/" : "", frame->file, frame->line);
    else if (*frame->object)
        VG_(umsg)(" (in %s)", frame->object);
    VG_(umsg)("\n");
}

static void print_frame(struct printed_frame frame, const HChar *path, bool is_first) {
    HChar *copy = VG_(strdup)("memq.stack_traces", path), *slash = VG_(strrchr)(copy, '/');
    if (slash) *slash = '\0';
    frame.directory = slash ? copy : "";
    frame.file = slash ? slash + 1 : copy;
    if (VG_(clo_xml))
        print_as_xml(&frame);
    else
        print_as_text(&frame, is_first);
    VG_(free)(copy);
}

static const char *after(const char *text) { return text + VG_(strlen)(text) + 1; }

static void print_interpreted(const struct location *location, bool is_first) {
    const struct interpreted_function *source = FUNCTIONS[location->function].source;
    HChar line[sizeof "4294967295"];
    VG_(sprintf)(line, "%u", interpreted_line(location));
    print_frame((struct printed_frame){.object = "", .function = source->name, .line = line}, source->file,
                is_first);
}

// The function with the machine code has Valgrind's name for it, as in Memcheck and its suppressions.
static void print_address(UInt depth, DiEpoch epoch, Addr address, void *unused) {
    (void)unused;
    if (address - INTERPRETED_ADDRESS < LOCATION_COUNT)
        return print_interpreted(&LOCATIONS[address - INTERPRETED_ADDRESS], !depth);
    struct printed_frame frame = {.address = address};
    if (!VG_(get_objname)(epoch, address, &frame.object)) frame.object = "";
    uint32_t module = module_at(address, frame.object);
    const char *next = module ? frames_at(module, address) : NULL;
    if (!next) {
        const HChar *text = VG_(describe_IP)(epoch, address, NULL);
        if (VG_(clo_xml))
            VG_(printf_xml)("    %s\n", text);
        else
            VG_(umsg)("   %s %s\n", depth ? "by" : "at", text);
        return;
    }
    bool has_symbols = *frame.object;
    if (!has_symbols) frame.object = MODULES[module].path;
    while (*next) {
        frame.line = next;
        frame.function = after(frame.line);
        const HChar *path = after(frame.function), *symbol;
        next = after(path);
        if (!*next && VG_(get_fnname)(epoch, address, &symbol))
            frame.function = symbol;
        else if (!*next && has_symbols && !*path)
            frame.function = "";
        if (!*next || address != name_only) print_frame(frame, path, !depth++);
    }
}

void __real_vgPlain_pp_StackTrace(DiEpoch epoch, StackTrace addresses, UInt count);

// A panic in the middle of one stack prints another.
void __wrap_vgPlain_pp_StackTrace(DiEpoch epoch, StackTrace addresses, UInt count) {
    static bool is_printing;
    if (!known_addresses || is_printing) {
        __real_vgPlain_pp_StackTrace(epoch, addresses, count);
        return;
    }
    is_printing = true;
    if (VG_(clo_xml)) VG_(printf_xml)("  <stack>\n");
    VG_(apply_StackTrace)(print_address, NULL, epoch, addresses, count);
    if (VG_(clo_xml)) VG_(printf_xml)("  </stack>\n");
    is_printing = false;
}
