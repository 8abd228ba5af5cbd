#include "core/campaign/entry.h"

#include <string.h>

static const char *const commands[] = {"check", "explore", "determinize", NULL};
/* Each of these says what `check` is asked, so a job has at most one. */
static const char *const question_keys[] = {"queries", "query-file", "labels", "buchi", NULL};
static const char *const own_keys[] = {"model",       "command", "define",     "expect",
                                       "distributed", "queries", "query-file", NULL};
/* Options that the campaign sets itself, or that would spoil its reading of the answer. */
static const char *const barred_keys[] = {"json",       "help",  "output", "report",
                                          "trace-file", "query", "only",   NULL};
/* How far a job may go is no part of what it asks. */
static const char *const limit_keys[] = {"time-limit", "memory-limit", "checkpoint-every", NULL};

struct reading {
    struct entry_reader *reader;
    struct yaml_file *file;
    struct job_entry entry;
    GPtrArray *options;
    bool is_default; /* the member at hand */
    const char *question_key;
};

static const struct yaml_member *find_member(const GArray *members, const char *name)
{
    for (size_t i = 0; members && i < members->len; i++) {
        if (g_str_equal(g_array_index(members, struct yaml_member, i).name, name)) {
            return &g_array_index(members, struct yaml_member, i);
        }
    }
    return NULL;
}

static const char *kept_text(struct reading *self, const yaml_node_t *node, const char *what)
{
    return pool_strdup(self->reader->pool, yaml_file_text(self->file, node, what));
}

static bool is_filled(struct reading *self, const struct yaml_member *member)
{
    return yaml_file_length(member->value) > 0 ||
           yaml_file_error(self->file, member->value, "the list of '%s' is empty", member->name);
}

/* A list stands for its items with commas between them. */
static const char *joined_text(struct reading *self, const struct yaml_member *member)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < yaml_file_length(member->value); i++) {
        const char *text =
            yaml_file_text(self->file, yaml_file_item(self->file, member->value, i), "the value");
        if (!text) {
            return NULL;
        }
        g_string_append_printf(joined, "%s%s", i ? "," : "", text);
    }
    return pool_strndup(self->reader->pool, joined->str, joined->len);
}

static bool read_switch(struct reading *self, const struct yaml_member *member)
{
    static const char *const yes[] = {"true", "yes", "on", NULL};
    static const char *const no[] = {"false", "no", "off", NULL};
    const char *text = joined_text(self, member);
    g_autofree char *word = text ? g_ascii_strdown(text, -1) : NULL;
    if (word && !g_strv_contains(yes, word) && !g_strv_contains(no, word)) {
        yaml_file_error(self->file, member->value, "'%s' takes true or false, not '%s'",
                        member->name, text);
    }
    return word && g_strv_contains(yes, word);
}

static void read_command(struct reading *self, const struct yaml_member *member)
{
    const char *command = member ? kept_text(self, member->value, "the command") : NULL;
    if (command && !g_strv_contains(commands, command)) {
        yaml_file_error(self->file, member->value,
                        "a job's command is check, explore or determinize, not '%s'", command);
        command = NULL;
    }
    self->entry.common.command = command ? command : commands[0];
}

static void read_sweep(struct reading *self, const struct yaml_member *member)
{
    struct job_entry *entry = &self->entry;
    struct pool *pool = self->reader->pool;
    for (size_t i = 0; i < entry->sweep_count; i++) {
        if (g_strcmp0(entry->sweeps[i].name, member->name) == 0) {
            return; /* the job has overridden this default */
        }
    }
    if (strchr(member->name, '=')) {
        yaml_file_error(self->file, member->key, "write 'NAME: VALUE', without '='");
    }
    struct sweep sweep = {.name = kept_text(self, member->key, "a name")};
    for (size_t i = 0; is_filled(self, member) && i < yaml_file_length(member->value); i++) {
        *POOL_APPEND(pool, sweep.values, sweep.count) =
            kept_text(self, yaml_file_item(self->file, member->value, i), "a constant's value");
    }
    *POOL_APPEND(pool, entry->sweeps, entry->sweep_count) = sweep;
}

static void read_sweeps(struct reading *self, const struct yaml_member *define)
{
    enum { MAX_CONSTANTS = 1000 };
    g_autoptr(GArray) members = yaml_file_members(self->file, define->value, "'define'");
    if (members->len > MAX_CONSTANTS) {
        yaml_file_error(self->file, define->key, "a job may define at most %d constants",
                        MAX_CONSTANTS);
        return;
    }
    for (size_t i = 0; i < members->len; i++) {
        read_sweep(self, &g_array_index(members, struct yaml_member, i));
    }
}

static void read_question(struct reading *self, const struct yaml_member *member)
{
    bool is_check = g_str_equal(self->entry.common.command, "check");
    if (self->is_default && (self->question_key || !is_check)) {
        return;
    }
    if (!is_check) {
        yaml_file_error(self->file, member->key, "'%s' is only for the command check",
                        member->name);
    } else if (self->question_key) {
        yaml_file_error(self->file, member->key, "a job cannot have both '%s' and '%s'",
                        self->question_key, member->name);
    } else if (g_str_equal(member->name, "queries")) {
        self->entry.queries = member->value;
    } else if (g_str_equal(member->name, "query-file")) {
        self->entry.query_file = member->value;
    } else {
        self->entry.common.query_option = kept_text(self, member->key, "a key");
        self->entry.common.query = joined_text(self, member);
    }
    self->question_key = member->name;
}

static bool is_option_of_some_command(const struct reading *self, struct option_trial trial)
{
    trial.limits = &(struct job_limits){0};
    for (const char *const *command = commands; *command; command++) {
        trial.command = *command;
        if (self->reader->judge(&trial) != OPTION_UNKNOWN) {
            return true;
        }
    }
    return false;
}

static void refuse_key(struct reading *self, const struct yaml_member *member,
                       struct option_trial *trial)
{
    if (!is_option_of_some_command(self, *trial)) {
        for (const char *const *key = own_keys; *key; key++) {
            spelling_offer(trial->spelling, *key);
        }
        yaml_file_error(self->file, member->key, "'%s' is not a key of a job%s", member->name,
                        spelling_hint(trial->spelling, self->reader->pool));
    } else if (!self->is_default) {
        yaml_file_error(self->file, member->key, "'%s' is not an option of %s", member->name,
                        trial->command);
    }
}

static void read_option(struct reading *self, const struct yaml_member *member)
{
    struct option_trial trial = {self->entry.common.command, member->name,
                                 joined_text(self, member), &self->entry.common.limits,
                                 .spelling = &(struct spelling){.word = member->name}};
    if (!trial.value) {
        return;
    }
    struct pool *pool = self->reader->pool;
    switch (self->reader->judge(&trial)) {
    case OPTION_UNKNOWN:
        refuse_key(self, member, &trial);
        break;
    case OPTION_MALFORMED:
        yaml_file_error(self->file, member->value, "'%s' takes %s, not '%s'", member->name,
                        trial.expected, trial.value);
        break;
    case OPTION_IS_SWITCH:
        if (read_switch(self, member)) {
            g_ptr_array_add(self->options, pool_printf(pool, "--%s", member->name));
        }
        break;
    case OPTION_FITS:
        if (!g_strv_contains(limit_keys, member->name)) {
            g_ptr_array_add(self->options, pool_printf(pool, "--%s=%s", member->name, trial.value));
        }
        if (g_str_equal(member->name, "skeleton") || g_str_equal(member->name, "plant")) {
            self->entry.second_file = member->value;
        }
    }
}

static void read_member(struct reading *self, const struct yaml_member *member)
{
    const char *name = member->name;
    if (!is_filled(self, member) || g_str_equal(name, "command")) {
        return;
    }
    if (g_str_equal(name, "model")) {
        self->entry.models = member->value;
    } else if (g_str_equal(name, "expect")) {
        self->entry.expect = member->value;
    } else if (g_str_equal(name, "define")) {
        read_sweeps(self, member);
    } else if (g_str_equal(name, "distributed")) {
        self->entry.common.is_distributed = read_switch(self, member);
    } else if (g_str_equal(name, "checkpoint")) {
        self->entry.common.has_no_checkpoint = !read_switch(self, member);
    } else if (g_strv_contains(question_keys, name)) {
        read_question(self, member);
    } else if (g_strv_contains(barred_keys, name)) {
        yaml_file_error(self->file, member->key, "a job cannot set '%s'%s", name,
                        g_str_equal(name, "query") ? "; did you mean 'queries'?" : "");
    } else {
        read_option(self, member);
    }
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

struct job_entry entry_read(struct entry_reader *reader, const yaml_node_t *node)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    struct reading self = {reader, &reader->file, .entry.common.limits = reader->limits,
                           .options = options};
    g_autoptr(GArray) own = yaml_file_members(self.file, node, "a job");
    const struct yaml_member *command = find_member(own, "command");
    read_command(&self, command ? command : find_member(reader->defaults, "command"));
    for (size_t i = 0; i < own->len; i++) {
        read_member(&self, &g_array_index(own, struct yaml_member, i));
    }
    self.is_default = true;
    for (size_t i = 0; reader->defaults && i < reader->defaults->len; i++) {
        const struct yaml_member *member = &g_array_index(reader->defaults, struct yaml_member, i);
        if (!find_member(own, member->name) || g_str_equal(member->name, "define")) {
            read_member(&self, member);
        }
    }
    if (node->type == YAML_MAPPING_NODE && !self.entry.models) {
        yaml_file_error(self.file, node, "this job has no 'model'");
    }
    /* The order of the keys must not change a job's name. */
    g_ptr_array_sort(options, compare_texts);
    g_ptr_array_add(options, NULL);
    self.entry.common.options =
        pool_copy(reader->pool, options->pdata, options->len * sizeof(char *));
    return self.entry;
}
