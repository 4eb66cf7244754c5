/* What one compiler command line asks for. */
#ifndef TOOLCHAIN_CALL_H
#define TOOLCHAIN_CALL_H

#include "base/path.h"
#include "base/strv.h"
#include "base/vec.h"

struct call_source {
    const char *spelling; /* as on the command line */
    const char *language; /* the -x that applies to it; NULL leaves the choice to the compiler */
};

struct call {
    struct strv args; /* without the program, response files expanded, options short */
    VEC(struct call_source) sources; /* C and C++ only */
    struct strv inputs;              /* objects, archives and other files */
    struct strv options;             /* what a further compile of one source needs: no files, no
                                        dependency output, nothing for the linker */
    struct strv object_options;      /* and what it needs beside those to make the same object */
    struct strv abi;                 /* the options that choose the target and its headers */
    uint64_t codegen;                /* hash of the options that can change a function's shape */
    const char *output;              /* -o, or NULL */
    struct strv outputs; /* every file that it writes, if there can be more than `output` */
    const char *linker;  /* the C compiler that links for it; NULL if it links by itself */
    const char *exempt;  /* why a profile would be of no use to its sources, or NULL */
    bool rewritten;      /* `args` are no longer those of the build */
    const char *dump_dir, *dump_base, *dump_suffix;
    bool dumps_here;       /* -save-temps=cwd */
    bool dump_dir_is_void; /* a later -save-temps=WHERE overrides it */
    const char *untouched; /* why the sources must be compiled as they are, or NULL */
    bool builds;           /* makes an object or a binary: not a query, -E or -fsyntax-only */
    bool links, shared, relocatable;
    bool bare;          /* a link without the C library or its start-up code */
    bool explicit_libc; /* -nostdlib, with the C library named, as libtool links C++ */
    bool lto;
    bool modules;     /* its sources may be, or import, C++ or Clang modules */
    bool for_go;      /* the go command has made it, for cgo */
    bool probe;       /* its names suggest that a build system is testing the compiler */
    bool reads_input; /* a source comes from a descriptor */
    bool own_profile; /* has profile or coverage flags of its own */
    bool sets_colour;
};

void call_clear(struct call *call);
/* The binary that a link writes; else the object of this source. */
struct path call_output(const struct call *call, const struct call_source *source);

#endif
