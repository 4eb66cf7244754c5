/*
 * libdw's own lookups need .debug_aranges, which Clang does not write, and walk a whole unit for
 * each address. So units are indexed here, and a unit's functions once it turns out to be needed.
 */
#include "sample/sources.h"

#include <dwarf.h>
#include <string.h>

#include "base/strv.h"
#include "sample/ranges.h"

enum { MAX_NESTING = 512 };

struct dwarf_unit {
    Dwarf_Die die;  /* has the ranges and the line table */
    Dwarf_Die tree; /* has the functions; with -gsplit-dwarf, it is in another file */
    bool indexed, is_haskell;
    struct address_ranges ranges;
    VEC(Dwarf_Die) functions;
};

struct sources {
    VEC(struct dwarf_unit) units;
    struct address_ranges ranges;
    /* What sources_find found. */
    struct dwarf_unit *unit;
    uint64_t address;
    Dwarf_Die chain[SOURCES_MAX_INLINED];
    size_t depth;
};

static bool add_ranges(struct address_ranges *ranges, Dwarf_Die *die, size_t item)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (!ranges_add(ranges, (struct address_range){start, end, .item = item}))
            return false;
    return true;
}

struct sources *sources_open(Dwarf *dwarf)
{
    struct sources *sources = calloc(1, sizeof *sources);
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    bool ok = sources != NULL;
    while (ok && dwarf && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0)
        if (die.addr)
            ok = add_ranges(&sources->ranges, &die, sources->units.len) &&
                 vec_add(&sources->units, (struct dwarf_unit){.die = die});
    if (ok) {
        ranges_sort(&sources->ranges);
        return sources;
    }
    sources_close(sources);
    return NULL;
}

void sources_close(struct sources *sources)
{
    if (!sources)
        return;
    vec_each (unit, &sources->units) {
        vec_free(&unit->ranges.list);
        vec_free(&unit->functions);
    }
    vec_free(&sources->units);
    vec_free(&sources->ranges.list);
    free(sources);
}

/* GHC gives a function only its first basic block; the others are in the blocks below it. */
static bool index_children(struct dwarf_unit *unit, Dwarf_Die *parent, unsigned nesting)
{
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return true;
    do {
        const int tag = dwarf_tag(&die);
        const bool is_function = tag == DW_TAG_subprogram && (dwarf_hasattr(&die, DW_AT_low_pc) ||
                                                              dwarf_hasattr(&die, DW_AT_ranges));
        if (is_function && !vec_add(&unit->functions, die))
            return false;
        if ((is_function || (unit->is_haskell && tag == DW_TAG_lexical_block)) &&
            unit->functions.len && !add_ranges(&unit->ranges, &die, unit->functions.len - 1))
            return false;
        if (tag != DW_TAG_inlined_subroutine && !index_children(unit, &die, nesting + 1))
            return false;
    } while (dwarf_siblingof(&die, &die) == 0);
    return true;
}

static bool index_unit(struct dwarf_unit *unit)
{
    uint8_t type = 0;
    dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->tree, NULL, NULL, NULL);
    if (type != DW_UT_skeleton || !unit->tree.addr)
        unit->tree = unit->die;
    unit->indexed = true;
    unit->is_haskell = dwarf_srclang(&unit->tree) == DW_LANG_Haskell;
    const bool ok = index_children(unit, &unit->tree, 0);
    ranges_sort(&unit->ranges);
    return ok;
}

/* The inlined call directly within `scope`, or within its blocks, that holds the address. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, unsigned nesting, Dwarf_Die *found)
{
    Dwarf_Die die;
    if (nesting == MAX_NESTING || dwarf_child(scope, &die) != 0)
        return false;
    do {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *found = die;
            return true;
        }
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
            find_inlined(&die, address, nesting + 1, found))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

size_t sources_find(struct sources *sources, uint64_t address)
{
    const struct address_range *range = ranges_find(&sources->ranges, address);
    struct dwarf_unit *unit = sources->unit = range ? &sources->units.at[range->item] : NULL;
    sources->address = address;
    sources->depth = 0;
    if (unit && !unit->indexed && !index_unit(unit))
        return 0;
    range = unit ? ranges_find(&unit->ranges, address) : NULL;
    if (!range)
        return 1;
    Dwarf_Die *chain = sources->chain;
    chain[sources->depth++] = unit->functions.at[range->item];
    while (sources->depth < SOURCES_MAX_INLINED &&
           find_inlined(&chain[sources->depth - 1], address, 0, &chain[sources->depth]))
        sources->depth++;
    return sources->depth;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Drops "." and "dir/..", so that a header has one name whichever folder it is included from. */
static struct path tidied(const char *path)
{
    struct path out = {{0}};
    size_t len = 0, fixed = 0;
    for (const char *part = path; *(part += strspn(part, "/"));) {
        const size_t size = strcspn(part, "/");
        const bool is_up = size == 2 && str_starts(part, "..");
        if (is_up && len > fixed) {
            while (len && out.s[--len] != '/')
                continue;
        } else if (size > 1 || *part != '.') {
            if (len || *path == '/')
                out.s[len++] = '/';
            memcpy(out.s + len, part, size);
            len += size;
            fixed = is_up ? len : fixed;
        }
        part += size;
    }
    out.s[len] = '\0';
    return out;
}

/* libdw has put the compilation folder before some names already, and that may be relative too. */
static struct path full_path(Dwarf_Die *unit, const char *name)
{
    const char *dir = text_of(unit, DW_AT_comp_dir);
    if (!name)
        return path_of("%s", "");
    const char *rest = dir && *dir ? str_after(name, dir) : NULL;
    const bool is_full = *name == '/' || !dir || !*dir || (rest && *rest == '/');
    return tidied((is_full ? path_of("%s", name) : path_of("%s/%s", dir, name)).s);
}

/* The number counts in the unit that holds the attribute, which after LTO or dwz is another one. */
static struct path file_of(struct dwarf_unit *unit, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die holder;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &holder, NULL, NULL, NULL, NULL, NULL, NULL))
        return path_of("%s", "");
    if (holder.cu == unit->tree.cu)
        holder = unit->die;
    const bool found = dwarf_getsrcfiles(&holder, &files, &count) == 0 && number < count;
    return full_path(text_of(&holder, DW_AT_comp_dir) ? &holder : &unit->die,
                     found ? dwarf_filesrc(files, number, NULL, NULL) : NULL);
}

/* GHC's linkage names for local functions are serial numbers. */
static const char *function_name(const struct dwarf_unit *unit, Dwarf_Die *die)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = unit->is_haskell ? COUNT_OF(names) - 1 : 0; i < COUNT_OF(names); i++)
        if (text_of(die, names[i]))
            return text_of(die, names[i]);
    return "";
}

static void position_of_call(struct dwarf_unit *unit, Dwarf_Die *inlined, struct source_frame *out)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
    out->file = file_of(unit, inlined, DW_AT_call_file);
    out->line = line <= INT32_MAX ? (uint32_t)line : 0;
}

/* libdw mixes the rows of discarded code with those of the real code at the same addresses. */
static void position_of_address(struct dwarf_unit *unit, uint64_t address, struct source_frame *out)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0;
    if (row && address > unit->ranges.discarded_end && dwarf_lineno(row, &line) == 0 && line > 0) {
        out->file = full_path(&unit->die, dwarf_linesrc(row, NULL, NULL));
        out->line = (uint32_t)line;
    }
}

void sources_frame(struct sources *sources, size_t index, struct source_frame *out)
{
    struct dwarf_unit *unit = sources->unit;
    out->function = "";
    out->source.s[0] = out->file.s[0] = '\0';
    out->line = 0;
    if (!unit)
        return;
    if (index < sources->depth) {
        out->function = function_name(unit, &sources->chain[index]);
        out->source = file_of(unit, &sources->chain[index], DW_AT_decl_file);
    }
    if (!out->source.s[0])
        out->source = full_path(&unit->die, text_of(&unit->tree, DW_AT_name));
    if (index + 1 < sources->depth)
        position_of_call(unit, &sources->chain[index + 1], out);
    else
        position_of_address(unit, sources->address, out);
}
