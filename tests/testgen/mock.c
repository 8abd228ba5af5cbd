#include "tests/testgen/mock.h"

#include <stdlib.h>
#include <string.h>

enum { GRAIN = UNIT / 12, MOST_SILENT_STEPS = 10000, MOST_QUEUED = 50, LONGEST_PAUSE = 4 * UNIT };

struct message {
    int64_t arrival;
    char text[64];
};

static int64_t draw_up_to(struct mock *self, int64_t most, int64_t grain)
{
    int choice = g_rand_int_range(self->random, 0, 3);
    return choice == 0   ? 0
           : choice == 1 ? most
                         : grain * g_rand_int_range(self->random, 0, (gint32)(most / grain + 1));
}

static void post(struct mock *self, GQueue *queue, int64_t date, const char *text)
{
    const struct message *last = g_queue_peek_tail(queue);
    struct message *message = g_new(struct message, 1);
    int64_t arrival = self->is_real ? date + draw_up_to(self, self->most_lag, 1) : 0;
    message->arrival = MAX(arrival, last ? last->arrival : 0);
    g_strlcpy(message->text, text, sizeof message->text);
    g_queue_push_tail(queue, message);
}

/* One tick inside an open end is legal, but would soon leave no room for the tester's dates. */
static int64_t draw_delay(struct mock *self, struct delays chance)
{
    chance.to = chance.to == FOREVER ? chance.from + LONGEST_PAUSE : chance.to;
    int64_t first = (self->date + chance.from + GRAIN - 1) / GRAIN * GRAIN - self->date;
    int64_t last = (self->date + chance.to) / GRAIN * GRAIN - self->date;
    first = chance.from % 2 == 0 ? chance.from : first;
    last = chance.to % 2 == 0 ? chance.to : last;
    return first <= last ? first + draw_up_to(self, last - first, GRAIN)
                         : (chance.from + chance.to) / 2;
}

static void plan(struct mock *self)
{
    const struct blueprint *blueprint = self->blueprint;
    bool has_deadline = point_stay(blueprint, &self->point, false).to != FOREVER;
    int options = !has_deadline;
    self->planned = NULL;
    for (const struct transition *edge = first_edge(blueprint, self->point.location);
         edge < first_edge(blueprint, self->point.location + 1); edge++) {
        struct delays chance = point_chance(blueprint, &self->point, edge);
        if (chance.from <= chance.to && g_rand_int_range(self->random, 0, ++options) == 0) {
            self->planned = edge;
            self->due = self->date + draw_delay(self, chance);
        }
    }
    self->has_strayed |= options == 0;
}

static void wait_until(struct mock *self, int64_t date)
{
    if (date > self->date) {
        g_string_append_printf(self->trace, " %" G_GINT64_FORMAT "/%d", date - self->date, UNIT);
    }
    point_wait(&self->point, date - self->date);
    self->date = date;
}

static void note_action(struct mock *self, const char *name)
{
    g_string_append(g_string_append_c(self->trace, ' '), name);
}

/* Up to the date, or to the first output. Gives that, or SILENT. */
static int run_until(struct mock *self, int64_t date)
{
    if (self->owes_output) {
        self->owes_output = false;
        int letter = INPUTS + g_rand_int_range(self->random, 0, OUTPUTS);
        note_action(self, letter_names[letter]);
        return letter;
    }
    for (int steps = 0; self->planned && self->due <= date; steps++) {
        int letter = self->planned->letter;
        wait_until(self, self->due);
        point_take(&self->point, self->planned);
        plan(self);
        if (letter != SILENT) {
            note_action(self, letter_names[letter]);
            return letter;
        }
        self->has_strayed |= steps == MOST_SILENT_STEPS;
        self->planned = steps == MOST_SILENT_STEPS ? NULL : self->planned;
    }
    wait_until(self, date);
    return SILENT;
}

static void take_input(struct mock *self, const char *name)
{
    const struct blueprint *blueprint = self->blueprint;
    const struct transition *taken = NULL;
    int options = 0;
    for (const struct transition *edge = first_edge(blueprint, self->point.location);
         edge < first_edge(blueprint, self->point.location + 1); edge++) {
        struct delays window = point_window(blueprint, &self->point, edge, false);
        if (window.from == 0 && window.to >= 0 && strcmp(letter_names[edge->letter], name) == 0 &&
            g_rand_int_range(self->random, 0, ++options) == 0) {
            taken = edge;
        }
    }
    note_action(self, name);
    self->has_strayed |= !taken;
    self->owes_output = !taken && self->is_spiteful;
    if (taken) {
        point_take(&self->point, taken);
        plan(self);
    }
}

static void answer_wait(struct mock *self, const char *delay)
{
    char *slash = NULL;
    int64_t ticks = strtoll(delay, &slash, 10) * UNIT;
    int64_t denominator = *slash ? strtoll(slash + 1, NULL, 10) : 1;
    int64_t start = self->date;
    int letter = run_until(self, start + ticks / denominator);
    char line[sizeof(struct message)] = "waited";
    if (letter != SILENT) {
        g_snprintf(line, sizeof line, "output %s %" G_GINT64_FORMAT "/%d", letter_names[letter],
                   self->date - start, UNIT);
    }
    self->is_void |= ticks % denominator != 0;
    post(self, &self->to_tester, 0, line);
}

static enum contact write_text(struct black_box *box, GString *text, int64_t deadline G_GNUC_UNUSED)
{
    struct mock *self = (struct mock *)box;
    const char *argument = strchr(g_strchomp(text->str), ' ');
    if (g_str_has_prefix(text->str, "init")) {
        self->is_real = g_str_has_prefix(argument, " real");
        self->date = self->is_real ? self->clock : 0;
        plan(self);
        post(self, &self->to_tester, self->clock, "ready");
    } else if (g_str_has_prefix(text->str, "wait")) {
        answer_wait(self, argument + 1);
    } else if (argument && self->is_real) {
        post(self, &self->to_mock, self->clock, argument + 1);
    } else if (argument) {
        take_input(self, argument + 1);
    }
    g_string_truncate(text, 0);
    return CONTACT_MADE;
}

/* As far as it takes to know the next line that the tester gets. */
static void run_in_real_time(struct mock *self, int64_t date)
{
    while (self->to_tester.length < MOST_QUEUED) {
        const struct message *input = g_queue_peek_head(&self->to_mock);
        const struct message *output = g_queue_peek_head(&self->to_tester);
        int64_t end = MAX(output ? MIN(output->arrival, date) : date, self->date);
        bool has_input = input && input->arrival <= end;
        int letter = run_until(self, has_input ? MAX(input->arrival, self->date) : end);
        if (letter != SILENT) {
            g_autofree char *line = g_strconcat("output ", letter_names[letter], NULL);
            post(self, &self->to_tester, self->date, line);
        } else if (has_input) {
            take_input(self, input->text);
            g_free(g_queue_pop_head(&self->to_mock));
        } else {
            return;
        }
    }
    self->has_strayed = true;
    self->is_void |= self->to_mock.length > 0;
    self->planned = NULL;
}

static enum contact read_line(struct black_box *box, GString *line, int64_t deadline)
{
    enum { STALL_ODDS = 50 };
    struct mock *self = (struct mock *)box;
    if (self->is_real) {
        run_in_real_time(self, deadline);
    }
    const struct message *next = g_queue_peek_head(&self->to_tester);
    bool has_come = next && next->arrival <= deadline;
    self->clock = MAX(self->clock, has_come ? next->arrival : deadline);
    if (self->most_stall && g_rand_int_range(self->random, 0, STALL_ODDS) == 0) {
        self->clock += draw_up_to(self, self->most_stall, 1);
    }
    if (!has_come) {
        return CONTACT_LATE;
    }
    g_string_assign(line, next->text);
    g_free(g_queue_pop_head(&self->to_tester));
    return CONTACT_MADE;
}

static bool start(struct black_box *box, GString *cause G_GNUC_UNUSED)
{
    struct mock *self = (struct mock *)box;
    self->point = (struct point){0};
    g_string_assign(self->trace, "0");
    self->has_strayed = self->is_void = self->owes_output = false;
    return true;
}

static void stop(struct black_box *box, struct farewell *farewell G_GNUC_UNUSED)
{
    struct mock *self = (struct mock *)box;
    g_queue_clear_full(&self->to_tester, g_free);
    g_queue_clear_full(&self->to_mock, g_free);
}

static int64_t now(struct black_box *box)
{
    return ((struct mock *)box)->clock;
}

void mock_open(struct mock *mock)
{
    mock->box = (struct black_box){start, write_text, read_line, stop, now};
    mock->trace = g_string_new(NULL);
}

void mock_close(struct mock *mock)
{
    g_string_free(mock->trace, TRUE);
}
