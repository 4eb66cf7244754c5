#include "sample/unwind.h"

#include <linux/perf_event.h>

uint64_t place_key(struct place place)
{
    return hash_and_u64((uintptr_t)place.module, place.address);
}

static struct place place_in(const struct process *process, uint64_t address)
{
    const struct region *region = process_region(process, address);
    if (!region)
        return (struct place){0};
    /* Without a file, all addresses get one name, so they need not be told apart. */
    return (struct place){region->module, region->module->file.elf ? address + region->bias : 0};
}

static Dwarf_Frame *rules_at(struct unwinder *unwinder, struct place place)
{
    struct cached_rules *entry = &unwinder->cache[place_key(place) % COUNT_OF(unwinder->cache)];
    if (entry->place.module != place.module || entry->place.address != place.address) {
        free(entry->rules);
        *entry = (struct cached_rules){place, module_frame_rules(place.module, place.address)};
    }
    return entry->rules;
}

enum step { STEP_FAILED, STEP_OUTERMOST, STEP_CALLER, STEP_INTERRUPTED };

/*
 * A register whose saved value is out of reach keeps the one it has: in an epilogue its slot lies
 * below the copied stack, but it has been restored already.
 */
static enum step step_out(Dwarf_Frame *rules, const struct stack_memory *memory,
                          struct registers *registers)
{
    struct expression_context context = {registers, memory, 0};
    Dwarf_Op *ops, room[3];
    size_t count;
    bool after_signal = false;
    const int return_register = dwarf_frame_info(rules, NULL, NULL, &after_signal);
    if (return_register < 0 || return_register >= REGISTER_COUNT ||
        dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !expression_value(&context, ops, count, &context.frame_address))
        return STEP_FAILED;
    struct registers caller = *registers;
    caller.value[REGISTER_SP] = context.frame_address;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        uint64_t value;
        if (dwarf_frame_register(rules, number, room, &ops, &count) != 0)
            return STEP_FAILED;
        if (count && expression_load(&context, ops, count, &value))
            caller.value[number] = value;
        else if (number == return_register && (count || ops))
            return count ? STEP_FAILED : STEP_OUTERMOST;
    }
    caller.value[REGISTER_PC] = machine_plain_address(caller.value[return_register]);
    if (caller.value[REGISTER_PC] == registers->value[REGISTER_PC] &&
        caller.value[REGISTER_SP] == registers->value[REGISTER_SP])
        return STEP_FAILED;
    *registers = caller;
    return after_signal                ? STEP_INTERRUPTED
           : caller.value[REGISTER_PC] ? STEP_CALLER
                                       : STEP_OUTERMOST;
}

/* A call through a bad pointer faults before anything has touched its return address. */
static enum step undo_call(const struct stack_memory *memory, struct registers *registers)
{
    uint64_t address;
    if (machine_pushes_return(registers, &address)) {
        if (!stack_memory_read(memory, registers->value[REGISTER_SP], &address))
            return STEP_FAILED;
        registers->value[REGISTER_SP] += sizeof address;
    }
    registers->value[REGISTER_PC] = address;
    return STEP_CALLER;
}

void unwind_stack(struct unwinder *unwinder, const struct process *process,
                  struct registers registers, const struct stack_memory *memory,
                  struct backtrace *out)
{
    enum step step = STEP_INTERRUPTED;
    for (out->len = 0; step >= STEP_CALLER && out->len < UNWIND_MAX_FRAMES;) {
        /* A return address may belong to the next line, or the next function. */
        const struct place place =
            place_in(process, registers.value[REGISTER_PC] - (step == STEP_CALLER));
        if (!place.module && step == STEP_CALLER)
            break;
        out->places[out->len++] = place;
        Dwarf_Frame *rules = place.module && registers.native ? rules_at(unwinder, place) : NULL;
        if (rules)
            step = step_out(rules, memory, &registers);
        else
            step = !place.module && memory->thread ? undo_call(memory, &registers) : STEP_FAILED;
    }
    out->truncated = step != STEP_OUTERMOST;
}

void unwind_chain(const struct process *process, struct cursor *chain, struct backtrace *out)
{
    out->len = 0;
    out->truncated = false;
    for (uint64_t left = cursor_u64(chain); left && out->len < UNWIND_MAX_FRAMES; left--) {
        const uint64_t address = cursor_u64(chain);
        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            continue;
        const struct place place = place_in(process, address - (out->len > 0));
        if (!place.module && out->len)
            break;
        out->places[out->len++] = place;
    }
}

void unwinder_free(struct unwinder *unwinder)
{
    for (size_t i = 0; i < COUNT_OF(unwinder->cache); i++) {
        free(unwinder->cache[i].rules);
        unwinder->cache[i] = (struct cached_rules){0};
    }
}
