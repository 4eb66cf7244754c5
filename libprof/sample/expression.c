#include "sample/expression.h"

#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>

bool stack_memory_read(const struct stack_memory *memory, uint64_t address, uint64_t *word)
{
    if (memory->thread) {
        errno = 0;
        *word = (uint64_t)ptrace(PTRACE_PEEKDATA, memory->thread, (uintptr_t)address, 0L);
        return errno == 0;
    }
    const uint64_t offset = address - memory->address, len = cursor_left(&memory->copy);
    if (len < sizeof *word || offset > len - sizeof *word)
        return false;
    memcpy(word, memory->copy.at + offset, sizeof *word);
    return true;
}

/* Failure is sticky. */
struct operands {
    uint64_t at[16];
    size_t len;
    bool failed;
};

static void push(struct operands *stack, uint64_t value)
{
    stack->failed |= stack->len == COUNT_OF(stack->at);
    if (!stack->failed)
        stack->at[stack->len++] = value;
}

static uint64_t pop(struct operands *stack)
{
    stack->failed |= stack->len == 0;
    return stack->failed ? 0 : stack->at[--stack->len];
}

static void push_register(struct operands *stack, const struct registers *registers,
                          uint64_t number, uint64_t offset)
{
    stack->failed |= number >= REGISTER_COUNT;
    push(stack, stack->failed ? 0 : registers->value[number] + offset);
}

static uint64_t combine(uint8_t atom, uint64_t left, uint64_t right, struct operands *stack)
{
    switch (atom) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_shr:
        return right < 64 ? left >> right : 0;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    default:
        stack->failed = true;
        return 0;
    }
}

static void apply(const struct expression_context *context, const Dwarf_Op *op,
                  struct operands *stack)
{
    uint64_t value = 0;
    if (op->atom == DW_OP_call_frame_cfa) {
        push(stack, context->frame_address);
    } else if (op->atom == DW_OP_plus_uconst) {
        push(stack, pop(stack) + op->number);
    } else if (op->atom == DW_OP_bregx) {
        push_register(stack, context->registers, op->number, op->number2);
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        push_register(stack, context->registers, (uint64_t)(op->atom - DW_OP_breg0), op->number);
    } else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        push(stack, (uint64_t)(op->atom - DW_OP_lit0));
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        push(stack, op->number);
    } else if (op->atom == DW_OP_deref) {
        const bool found = stack_memory_read(context->memory, pop(stack), &value);
        stack->failed |= !found;
        push(stack, value);
    } else if (op->atom == DW_OP_drop) {
        pop(stack);
    } else {
        const uint64_t right = pop(stack), left = pop(stack);
        push(stack, combine(op->atom, left, right, stack));
    }
}

bool expression_value(const struct expression_context *context, const Dwarf_Op *ops, size_t count,
                      uint64_t *value)
{
    struct operands stack = {0};
    for (size_t i = 0; i < count && !stack.failed; i++)
        apply(context, &ops[i], &stack);
    *value = pop(&stack);
    return !stack.failed;
}

bool expression_load(const struct expression_context *context, const Dwarf_Op *ops, size_t count,
                     uint64_t *value)
{
    if (count == 1 && ops->atom == DW_OP_regx)
        return expression_value(context, &(Dwarf_Op){DW_OP_bregx, .number = ops->number}, 1, value);
    if (count && ops[count - 1].atom == DW_OP_stack_value)
        return expression_value(context, ops, count - 1, value);
    return expression_value(context, ops, count, value) &&
           stack_memory_read(context->memory, *value, value);
}
