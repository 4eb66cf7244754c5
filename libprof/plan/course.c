#include "plan/course.h"

#include <stdio.h>

#include "base/fs.h"
#include "base/rows.h"

enum { VERSION = 1, MAX_BYTES = 1 << 20 };

struct course_text course_text(const char *text)
{
    struct course_text cut;
    snprintf(cut.s, sizeof cut.s, "%s", text);
    return cut;
}

/* False when memory is short. */
static bool read_row(const struct strv *row, struct course *course)
{
    if (row_is(row, "training")) {
        course->one_in = row_field_u64(row, 1);
        course->began = row_field_u64(row, 2);
        course->asked_after = row_field_hex(row, 3);
        course->with_profile = row_field_u64(row, 4);
        course->refined = row_field_u64(row, 5);
    } else if (row_is(row, "ended")) {
        course->ended = row_field_u64(row, 1);
        course->version = course_text(row_field(row, 2));
        course->gave_up = course_text(row_field(row, 3));
        course->last_one_in = row_field_u64(row, 4);
        course->twins_to_blame = row_field_u64(row, 5);
    } else if (row_is(row, "failed")) {
        course->failed_at = row_field_u64(row, 1);
        course->failure = course_text(row_field(row, 2));
    } else if (row_is(row, "build")) {
        course->build_cpu_us = row_field_u64(row, 1);
    } else if (row_is(row, "rate")) {
        return vec_add(&course->rates,
                       (struct file_rate){row_field_hex(row, 1), row_field_u64(row, 2)});
    }
    return true;
}

bool course_load(const struct package *package, struct course *course, prof_error *err)
{
    const struct path path = package_path(package, "course");
    *course = (struct course){0};
    if (!fs_exists(path.s))
        return true;
    struct buf text = {0};
    struct strv row = {0};
    bool ok = fs_read(path.s, MAX_BYTES, &text, err), ended = false;
    struct cursor in = cursor_over(buf_str(&text), text.len);
    const bool known =
        row_next(&in, &row) && row_is(&row, "profctl-course") && row_field_u64(&row, 1) == VERSION;
    while (ok && known && row_next(&in, &row)) {
        ended = row_is(&row, "end");
        ok = read_row(&row, course) || fail_memory(err);
    }
    strv_free(&row);
    buf_free(&text);
    if (ok && !ended)
        return fail_invalid(err, "%s: damaged, or written by a newer profctl", path.s);
    return ok;
}

static void write_rows(const struct course *course, struct buf *out)
{
    row_put_u64(out, "profctl-course", VERSION);
    row_begin(out, "training");
    row_u64(out, course->one_in);
    row_u64(out, course->began);
    row_hex(out, course->asked_after);
    row_u64(out, course->with_profile);
    row_u64(out, course->refined);
    row_end(out);
    row_begin(out, "ended");
    row_u64(out, course->ended);
    row_str(out, course->version.s);
    row_str(out, course->gave_up.s);
    row_u64(out, course->last_one_in);
    row_u64(out, course->twins_to_blame);
    row_end(out);
    row_begin(out, "failed");
    row_u64(out, course->failed_at);
    row_str(out, course->failure.s);
    row_end(out);
    row_put_u64(out, "build", course->build_cpu_us);
    vec_each (rate, &course->rates) {
        row_begin(out, "rate");
        row_hex(out, rate->key);
        row_u64(out, rate->us_a_day);
        row_end(out);
    }
    row_begin(out, "end");
    row_end(out);
}

bool course_save(const struct package *package, const struct course *course, prof_error *err)
{
    struct buf text = {0};
    write_rows(course, &text);
    const bool ok = fs_write(package_path(package, "course").s, &text, FS_DURABLE, err);
    buf_free(&text);
    return ok;
}

void course_clear(struct course *course)
{
    vec_free(&course->rates);
}

bool course_is_under_way(const struct course *course, const struct package *package)
{
    return course->one_in && package->phase == PHASE_INSTRUMENTED;
}

bool package_is_in_training(const struct package *package)
{
    struct course course;
    const bool under_way =
        course_load(package, &course, NULL) && course_is_under_way(&course, package);
    course_clear(&course);
    return under_way;
}

bool course_trains_next(const struct course *course, const struct package *package)
{
    return course_is_under_way(course, package) ||
           (course->one_in && course->asked_after == package->stage);
}
