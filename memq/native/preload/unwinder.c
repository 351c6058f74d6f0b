#include "memq/native/preload/unwinder.h"

#include <unwind.h>

#include "memq/native/preload/interpreted.h"

// libgcc has had this interface, for other unwinders, since GCC 3.
struct frame_state {
    void *cfa, *eh_ptr;
    long cfa_offset, args_size;
    long reg_or_offset[DWARF_FRAME_REGISTERS + 1];
    unsigned short cfa_reg, retaddr_column;
    char saved[DWARF_FRAME_REGISTERS + 1];
};
enum { REG_UNSAVED, REG_SAVED_OFFSET };
struct frame_state *__frame_state_for(void *pc, struct frame_state *state);
const void *_Unwind_Find_FDE(void *pc, void *bases[3]);

// One word holds a rule and the address that it is for, so that threads share the cache without a lock. From
// the top: what the index leaves out of the address, the frame's size in words, how many words below its end
// the frame pointer is saved (or 0), and the kind.
enum rule_kind { RULE_FROM_SP, RULE_FROM_FP, RULE_OUTERMOST, RULE_COMPLEX };
enum { KIND_BITS = 2, SAVED_BITS = 8, SIZE_BITS = 19, TAG_SHIFT = KIND_BITS + SAVED_BITS + SIZE_BITS };
enum { INDEX_BITS = 14, WORD = sizeof(uint64_t) };

static uint64_t rules[1 << INDEX_BITS];
static uint64_t generation;  // seeds each stack's hash

// An address has two places, its own and the next or previous byte's. The top bit keeps a tag from being 0.
hot_inline uint64_t tag_of(uint64_t ip) { return 1ULL << (63 - TAG_SHIFT) | ip >> INDEX_BITS << 1 | ip % 2; }

static uint64_t ask_libgcc(uint64_t ip) {
    struct frame_state state;
    if (!__frame_state_for((void *)(ip - 1), &state)) return RULE_COMPLEX;
    bool is_saved = state.saved[DWARF_FP] == REG_SAVED_OFFSET;
    uint64_t size = state.cfa_offset, saved = is_saved ? -state.reg_or_offset[DWARF_FP] : 0;
    bool is_simple = (state.cfa_reg == DWARF_SP || state.cfa_reg == DWARF_FP) &&
                     (is_saved || state.saved[DWARF_FP] == REG_UNSAVED) && (size | saved) % WORD == 0 &&
                     size / WORD < 1 << SIZE_BITS && saved / WORD < 1 << SAVED_BITS;
    char how = state.saved[DWARF_RETURN_ADDRESS];
    enum { REG_FIRST_UNDEFINED = 6 };  // 7 since GCC 13
    if (how == REG_UNSAVED || how >= REG_FIRST_UNDEFINED) return RULE_OUTERMOST;
    if (!is_simple || how != REG_SAVED_OFFSET || state.reg_or_offset[DWARF_RETURN_ADDRESS] != -WORD)
        return RULE_COMPLEX;
    return (size / WORD << SAVED_BITS | saved / WORD) << KIND_BITS |
           (state.cfa_reg == DWARF_FP ? RULE_FROM_FP : RULE_FROM_SP);
}

// Code with no unwind table ends the stack. That is not cached, since a library may later be loaded there.
static __attribute__((noinline)) uint64_t find_rule(uint64_t ip) {
    uint64_t *own = &rules[ip % (1 << INDEX_BITS)], *other = &rules[(ip ^ 1) % (1 << INDEX_BITS)];
    uint64_t rule = __atomic_load_n(other, __ATOMIC_RELAXED);
    if (rule >> TAG_SHIFT == tag_of(ip)) return rule;
    void *bases[3];
    if (!_Unwind_Find_FDE((void *)(ip - 1), bases)) return RULE_OUTERMOST;
    rule = tag_of(ip) << TAG_SHIFT | ask_libgcc(ip);
    uint64_t displaced = __atomic_exchange_n(own, rule, __ATOMIC_RELAXED);
    if (displaced) __atomic_store_n(other, displaced, __ATOMIC_RELAXED);
    return rule;
}

void unwinder_forget(void) {
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (__atomic_load_n(&rules[i], __ATOMIC_RELAXED)) __atomic_store_n(&rules[i], 0, __ATOMIC_RELAXED);
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
}

// A stack is walked once for its hash, and if that is new, again to send its frames.
struct walk {
    uint64_t hash;
    uint32_t room;  // for more frames
    bool sends, is_cut;
    // For libgcc's.
    uint64_t first_sp, held_back;
};

hot_inline bool add_frame(struct walk *walk, uint64_t frame) {
    if (unlikely(!walk->room)) return !(walk->is_cut = true);
    walk->room--;
    walk->hash = hash_mix(walk->hash, frame);
    if (walk->sends)
        rings_send_untimed(self.producer,
                           (struct event){.kind = EVENT_DATA, .extra = WORD, .address = frame});
    return true;
}

hot_inline struct walk begin_walk(const struct call *call, bool sends) {
    struct walk walk = {.hash = __atomic_load_n(&generation, __ATOMIC_RELAXED) << 48,
                        .room = recorder.channel->stack_limit,
                        .sends = sends,
                        .first_sp = call->caller.sp};
    add_frame(&walk, call->function);
    return walk;
}

enum ending { GOES_ON, AT_END, AT_COMPLEX_FRAME };

// What a step depended on, besides the return address.
struct step {
    bool uses_fp;
    const uint64_t *saved_fp;  // or NULL
};

// Makes `frame` its caller's, whose stack pointer can be at most `end`.
hot_inline enum ending step_out(struct arch_frame *frame, uint64_t end, struct step *step) {
    uint64_t rule = __atomic_load_n(&rules[frame->ip % (1 << INDEX_BITS)], __ATOMIC_RELAXED);
    if (unlikely(rule >> TAG_SHIFT != tag_of(frame->ip))) rule = find_rule(frame->ip);
    enum rule_kind kind = rule % (1 << KIND_BITS);
    if (unlikely(kind >= RULE_OUTERMOST)) return kind == RULE_OUTERMOST ? AT_END : AT_COMPLEX_FRAME;
    uint64_t size = (rule >> (KIND_BITS + SAVED_BITS)) % (1 << SIZE_BITS) * WORD;
    uint64_t top = (kind == RULE_FROM_FP ? frame->fp : frame->sp) + size,
             saved = (rule >> KIND_BITS) % (1 << SAVED_BITS);
    *step = (struct step){kind == RULE_FROM_FP, saved ? (const uint64_t *)top - saved : NULL};
    if (unlikely(top <= frame->sp || top > end)) return AT_END;
    if (saved) frame->fp = *step->saved_fp;
    frame->ip = ((const uint64_t *)top)[-1];
    frame->sp = top;
    return GOES_ON;
}

// Adds up to `count` frames.
hot_inline enum ending walk_by_rules(struct walk *walk, struct arch_frame *frame, uint32_t count) {
    uint64_t end = span_has(self.stack, frame->sp) ? self.stack.end : USER_ADDRESS_LIMIT;
    enum ending ending = GOES_ON;
    for (struct step step; count && ending == GOES_ON; count--)
        ending = frame->ip && add_frame(walk, frame->ip) ? step_out(frame, end, &step) : AT_END;
    return ending;
}

// Each step of a walk must wait for the loads of the last. But outer frames seldom change. So a stretch keeps
// the words that decided its steps, and a later walk that comes to the same place only compares them. It does
// so in order, and thus reads nothing that the steps would not.
enum { OFFSET_SHIFT = 47, MAX_OFFSET = 1 << (64 - OFFSET_SHIFT), INNER_FRAMES = 3 };

static bool keep_word(struct stretch *stretch, const uint64_t *base, const uint64_t *word) {
    stretch->words[stretch->word_count++] = (uint64_t)(word - base) << OFFSET_SHIFT | *word;
    return (uint64_t)(word - base) < MAX_OFFSET && !(*word >> OFFSET_SHIFT);
}

// A saved frame pointer matters only once a step uses it, since optimised code keeps other values there.
static __attribute__((noinline)) void walk_stretch(struct stretch *stretch, uint64_t key,
                                                   struct arch_frame *frame) {
    const uint64_t *base = (const uint64_t *)frame->sp, *saved_fp = NULL;
    uint64_t end = span_has(self.stack, frame->sp) ? self.stack.end : USER_ADDRESS_LIMIT, hash = 0;
    bool is_kept = true;
    stretch->first_fp = stretch->word_count = stretch->frame_count = 0;
    enum ending ending = GOES_ON;
    while (ending == GOES_ON && stretch->word_count + 2 <= STRETCH_WORDS) {
        struct step step = {0};
        uint64_t fp = frame->fp;
        hash = hash_mix(hash, frame->ip);
        stretch->frame_count++;
        ending = step_out(frame, end, &step);
        if (step.uses_fp && saved_fp) is_kept &= keep_word(stretch, base, saved_fp);
        if (step.uses_fp && !saved_fp) is_kept &= (stretch->first_fp = fp) != 0;
        if (ending != GOES_ON) break;
        if (step.saved_fp) saved_fp = step.saved_fp;
        is_kept &= keep_word(stretch, base, (const uint64_t *)frame->sp - 1);
        if (!frame->ip) ending = AT_END;
    }
    stretch->key = is_kept && (!saved_fp || saved_fp >= base) ? key : 0;
    stretch->hash = hash;
    stretch->fp_offset = saved_fp ? saved_fp - base + 1 : 0;
    stretch->ending = ending;
}

// If the stack is still as the stretch has it, moves `frame` past that.
hot_inline bool skip_stretch(const struct stretch *stretch, uint64_t key, struct arch_frame *frame) {
    if (stretch->key != key || (stretch->first_fp && stretch->first_fp != frame->fp)) return false;
    const uint64_t *base = (const uint64_t *)frame->sp, *word = base;
    for (unsigned i = 0; i < stretch->word_count; i++) {
        word = base + (stretch->words[i] >> OFFSET_SHIFT);
        if (*word != stretch->words[i] % (1ULL << OFFSET_SHIFT)) return false;
    }
    if (stretch->ending == GOES_ON)
        *frame = (struct arch_frame){*word, (uint64_t)(word + 1),
                                     stretch->fp_offset ? base[stretch->fp_offset - 1] : frame->fp};
    return true;
}

// The innermost frames change with each call, and are always walked.
hot_inline enum ending hash_by_rules(struct walk *walk, struct arch_frame frame) {
    uint64_t seed = __atomic_load_n(&generation, __ATOMIC_RELAXED) << 48;
    enum ending ending = walk_by_rules(walk, &frame, INNER_FRAMES);
    while (ending == GOES_ON && frame.ip && walk->room > STRETCH_WORDS) {
        uint64_t key = hash_mix(hash_mix(seed, frame.ip), frame.sp) | 1ULL << 63;
        struct stretch *stretch = &self.producer->ring->stretches[key % CACHED_STRETCHES];
        if (!skip_stretch(stretch, key, &frame)) {
            struct arch_frame next = frame;
            walk_stretch(stretch, key, &next);
            frame = next;
        }
        walk->hash = hash_mix(walk->hash, stretch->hash);
        walk->room -= stretch->frame_count;
        ending = stretch->ending;
    }
    return ending == GOES_ON ? walk_by_rules(walk, &frame, MAX_FRAMES) : ending;
}

// Each frame is held back until the next shows whether it was only the way back from a signal's handler.
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    int is_exact = 0;
    uint64_t ip = _Unwind_GetIPInfo(context, &is_exact);
    if (!walk->held_back && _Unwind_GetCFA(context) < walk->first_sp) return _URC_NO_REASON;
    if (walk->held_back && !is_exact && !add_frame(walk, walk->held_back)) return _URC_END_OF_STACK;
    walk->held_back = is_exact ? ip | FRAME_IS_EXACT : ip;
    return ip ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static __attribute__((noinline)) struct walk walk_slowly(const struct call *call, bool sends) {
    struct walk walk = begin_walk(call, sends);
    _Unwind_Backtrace(visit, &walk);
    if (walk.held_back) add_frame(&walk, walk.held_back);
    return walk;
}

static __attribute__((noinline)) void send_frames(const struct call *call, bool is_simple,
                                                  uint16_t position) {
    if (interpreted_is_possible()) interpreted_walk(0, true);
    struct walk walk = is_simple ? begin_walk(call, true) : walk_slowly(call, true);
    struct arch_frame frame = call->caller;
    if (is_simple) walk_by_rules(&walk, &frame, MAX_FRAMES);
    rings_send_untimed(
        self.producer,
        (struct event){.kind = EVENT_STACK, .flags = walk.is_cut ? EVENT_IS_CUT : 0, .stack = position});
}

uint16_t unwinder_send_stack(const struct call *call) {
    struct walk walk = begin_walk(call, false);
    bool is_simple = hash_by_rules(&walk, call->caller) != AT_COMPLEX_FRAME;
    uint64_t hash = likely(is_simple) ? walk.hash + walk.is_cut : walk_slowly(call, false).hash;
    if (unlikely(interpreted_is_possible())) hash = interpreted_walk(hash, false);
    hash |= 1ULL << 63;
    uint64_t *cached = self.producer->ring->stacks;
    uint16_t position = hash % CACHED_STACKS;
    if (likely(cached[position] == hash)) return position;
    if (cached[position ^ 1] == hash) return position ^ 1;
    // Of its two places, a new stack takes a vacant one, or else either.
    position ^= cached[position] && (!cached[position ^ 1] || self.producer->head / 8 % 2);
    cached[position] = hash;
    send_frames(call, is_simple, position);
    return position;
}

struct register_search {
    uint64_t first_sp, outermost;
    bool takes_next, has_found;
};

// libgcc knows only the registers that calls preserve. What it calls a context's CFA is the stack pointer.
static _Unwind_Reason_Code take_registers(struct _Unwind_Context *context, void *argument) {
    static const int numbers[] = DWARF_NUMBERS;
    struct register_search *search = argument;
    if (_Unwind_GetCFA(context) < search->first_sp) return _URC_NO_REASON;
    uint64_t *registers = self.producer->ring->registers;
    for (int i = 0; i < REGISTER_COUNT && (!search->has_found || search->takes_next); i++)
        registers[i] = i == REGISTER_SP               ? _Unwind_GetCFA(context)
                       : PRESERVED_REGISTERS >> i & 1 ? _Unwind_GetGR(context, numbers[i])
                                                      : 0;
    search->has_found = true;
    if (search->takes_next || !search->outermost) return _URC_END_OF_STACK;
    search->takes_next = _Unwind_GetRegionStart(context) == search->outermost;
    return _URC_NO_REASON;
}

void unwinder_publish_registers(struct arch_frame caller, uint64_t outermost) {
    self.producer->ring->registers[REGISTER_SP] = caller.sp;
    _Unwind_Backtrace(take_registers,
                      &(struct register_search){.first_sp = caller.sp, .outermost = outermost});
}
