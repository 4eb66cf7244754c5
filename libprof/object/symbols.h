/* The symbols that an object defines for others, and those that a binary shares with others. */
#ifndef OBJECT_SYMBOLS_H
#define OBJECT_SYMBOLS_H

#include <gelf.h>

#include "base/buf.h"

/* May change the symbol, and with it the object's bytes. Gives false when memory is short. */
typedef bool symbol_visitor(void *context, const char *name, GElf_Sym *symbol);

/* Visits the defined, global symbols of an ELF object. Messages do not name it. */
bool symbols_visit(const struct buf *object, symbol_visitor *visit, void *context, prof_error *err);
/* Visits all of a file's symbols, some twice, and changes none. An unreadable file has none. */
void symbols_visit_binary(const char *binary, symbol_visitor *visit, void *context);

#endif
