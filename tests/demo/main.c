/* seek PATTERN: prints the lines of standard input that a regular expression matches. */
#include <stdio.h>
#include <string.h>

#include "pattern.h"

int main(int argc, char **argv)
{
    const struct node *pattern = argc == 2 ? pattern_parse(argv[1]) : NULL;
    if (!pattern) {
        fputs("usage: seek PATTERN <FILE\n", stderr);
        return 2;
    }
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        if (pattern_search(pattern, line))
            puts(line);
    }
    return 0;
}
