/* A survey's totals and the plan, for people and for programs. False: memory is short. */
#ifndef PLAN_PLAN_REPORT_H
#define PLAN_PLAN_REPORT_H

#include "plan/plan.h"
#include "report/json.h"

bool usage_print(const struct usage *usage, FILE *out);
bool usage_print_json(const struct usage *usage, FILE *out);

/* Leaves out packages that are left alone and take next to no time. */
bool plan_print(const struct plan *plan, FILE *out);
void plan_print_json(const struct plan *plan, FILE *out);
bool plan_write_page(const struct plan *plan, const char *path, prof_error *err);

#endif
