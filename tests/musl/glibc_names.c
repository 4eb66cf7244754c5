/* What Debian's static libraries call in glibc, and musl lacks. See make-root. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void missing_from_musl(void)
{
    fputs("a library has called a function that the musl test build lacks\n", stderr);
    abort();
}

void *rawmemchr(const void *bytes, int wanted)
{
    const unsigned char *at = bytes;
    while (*at != (unsigned char)wanted)
        at++;
    return (void *)at;
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    if (size > room)
        abort();
    return memcpy(to, from, size);
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format, va_list rest)
{
    (void)level;
    if (size > room)
        abort();
    return vsnprintf(to, size, format, rest);
}

int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    const int length = __vsnprintf_chk(to, size, level, room, format, rest);
    va_end(rest);
    return length;
}
