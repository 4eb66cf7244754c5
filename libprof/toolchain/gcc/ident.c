#include "toolchain/gcc/ident.h"

#include <string.h>

/* CRC-32, high bit first, over the text and its NUL. */
static uint32_t crc_string(uint32_t crc, const char *text)
{
    do {
        crc ^= (uint32_t)(unsigned char)*text << 24;
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc >> 31 ? 0x04c11db7U : 0);
    } while (*text++);
    return crc;
}

static uint32_t ident_of(uint32_t crc)
{
    const uint32_t ident = crc & INT32_MAX;
    return ident ? ident : 1;
}

uint32_t gcc_public_ident(const char *name)
{
    return ident_of(crc_string(0, name));
}

uint32_t gcc_static_ident(const char *file, const char *name, const char *aux_name)
{
    return ident_of(crc_string(crc_string(crc_string(0, file), name), aux_name));
}

static struct path named_by_options(const struct call *call, const char *stem)
{
    struct path base = path_of("%s", call->dump_base);
    if (call->dump_suffix && str_ends(base.s, call->dump_suffix))
        base.s[strlen(base.s) - strlen(call->dump_suffix)] = '\0';
    const char *dir = call->dump_dir ? call->dump_dir : "";
    int dir_len = (int)strlen(dir);
    if (!call->dump_dir && call->output) {
        dir = call->output;
        dir_len = (int)(path_base(dir) - dir);
    }
    const bool is_prefix =
        call->sources.len + call->inputs.len > 1 || (call->links && !call->dump_dir);
    return path_of("%.*s%s%s%s", strchr(base.s, '/') ? 0 : dir_len, dir, base.s,
                   is_prefix ? "-" : "", is_prefix ? stem : "");
}

static struct path aux_name(const struct call *call, const struct call_source *source)
{
    const struct path stem = path_without_suffix(path_base(source->spelling));
    if (call->dump_base && *call->dump_base)
        return named_by_options(call, stem.s);
    if (!call->links) {
        const struct path object = path_without_suffix(call_output(call, source).s);
        return call->dump_dir ? path_of("%s%s", call->dump_dir, path_base(object.s)) : object;
    }
    if (call->dump_dir)
        return path_of("%s%s", call->dump_dir, stem.s);
    /* In a link, the program's name goes first, unless it is that of the only input. */
    struct path program = call_output(call, NULL);
    if (str_eq(path_base(program.s), "a.out") || str_ends(program.s, ".exe"))
        program = path_without_suffix(program.s);
    if (call->sources.len + call->inputs.len == 1 && str_eq(path_base(program.s), stem.s))
        return program;
    return path_of("%s-%s", program.s, stem.s);
}

struct path gcc_aux_name(const struct call *call, const struct call_source *source)
{
    struct call moved = *call;
    if (call->output && call->dumps_here)
        moved.output = path_base(call->output);
    const char *output = moved.output ? moved.output : "";
    const struct path beside_output = path_of("%.*s", (int)(path_base(output) - output), output);
    if (call->dump_dir && call->dump_dir_is_void)
        moved.dump_dir = beside_output.s;
    return aux_name(&moved, source);
}
