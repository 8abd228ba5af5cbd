#include "core/game/alphabet.h"

#include "core/eval/ranges.h"
#include "core/eval/specialize.h"
#include "core/lang/spelling.h"

#include <string.h>

enum { SENT = 1, RECEIVED = 2 };

/* By channel. */
static uint8_t *find_uses(const struct network *network)
{
    uint8_t *uses = g_new0(uint8_t, network->channel_count + 1);
    struct ranges *ranges = ranges_new(network, NULL, 0);
    for (size_t p = 0; p < network->process_count; p++) {
        for (size_t i = 0; i < network->processes[p].edge_count; i++) {
            const struct edge *edge = &network->processes[p].edges[i];
            g_autoptr(GArray) named = edge->channel ? ranges_handles(ranges, edge->channel) : NULL;
            for (size_t k = 0; named && k < named->len; k++) {
                uses[g_array_index(named, uint32_t, k)] |=
                    edge->kind == EDGE_SEND ? SENT : RECEIVED;
            }
        }
    }
    ranges_free(ranges);
    return uses;
}

static struct process *add_environment(struct network *copy, const struct network *original)
{
    struct pool *pool = copy->pool;
    int32_t lowest_priority = INT32_MAX;
    copy->processes = POOL_NEW(pool, struct process, original->process_count + 1);
    for (size_t p = 0; p < original->process_count; p++) {
        copy->processes[p] = original->processes[p];
        lowest_priority = MIN(lowest_priority, original->processes[p].priority);
    }
    struct process *environment = &copy->processes[copy->process_count++];
    *environment = (struct process){.name = "the environment", .priority = lowest_priority};
    *POOL_APPEND(pool, environment->locations, environment->location_count) =
        (struct location){.name = "ready", .is_initial = true, .invariant = expr_constant(copy, 1)};
    return environment;
}

static struct network *with_environment(const struct network *network, const uint8_t *uses)
{
    struct pool *pool = network->pool;
    struct network *copy = pool_copy(pool, network, sizeof *network);
    struct process *environment = add_environment(copy, network);
    copy->channels = POOL_NEW(pool, struct channel, network->channel_count);
    for (uint32_t i = 0; i < network->channel_count; i++) {
        struct channel *channel = &copy->channels[i];
        *channel = network->channels[i];
        /* Nothing hurries an input. */
        channel->is_urgent &= uses[i] != RECEIVED;
        if (uses[i] == RECEIVED || (uses[i] == SENT && !channel->is_broadcast)) {
            *POOL_APPEND(pool, environment->edges, environment->edge_count) =
                (struct edge){.kind = uses[i] == SENT ? EDGE_RECEIVE : EDGE_SEND,
                              .channel = expr_constant(copy, (int32_t)i),
                              .event = NO_EVENT,
                              .guard = expr_constant(copy, 1),
                              .update = expr_constant(copy, 0)};
        }
    }
    return copy;
}

static uint32_t add_letter(struct automaton *automaton, const char *name, enum letter_kind kind)
{
    *POOL_APPEND(automaton->pool, automaton->letters, automaton->letter_count) = (struct letter){
        pool_strdup(automaton->pool, name), g_str_equal(name, SILENT_NAME) ? LETTER_SILENT : kind};
    return (uint32_t)automaton->letter_count - 1;
}

/* No network has both channels and events. */
static void list_letters(struct automaton *automaton, struct open_network *open,
                         const uint8_t *uses)
{
    const struct network *network = open->network;
    open->unnamed = network->channel_count + network->event_count;
    open->letters = POOL_NEW(automaton->pool, uint32_t, open->unnamed + 1);
    for (size_t i = 0; i < network->channel_count; i++) {
        open->letters[i] = add_letter(automaton, network->channels[i].name,
                                      uses[i] == RECEIVED ? LETTER_INPUT : LETTER_OUTPUT);
    }
    for (size_t i = 0; i < network->event_count; i++) {
        open->letters[i] = add_letter(automaton, network->events[i], LETTER_PLAIN);
    }
    uint32_t silent = automaton_find_letter(automaton, SILENT_NAME);
    open->letters[open->unnamed] =
        silent == NO_LETTER ? add_letter(automaton, SILENT_NAME, LETTER_SILENT) : silent;
}

static bool is_named(const char *letter, const char *name)
{
    size_t length = strlen(name);
    return strncmp(letter, name, length) == 0 && (!letter[length] || letter[length] == '[');
}

struct casting {
    struct automaton *automaton;
    const char **options; /* by letter: the one that has named it */
    struct diag *diag;
};

static void cast_name(struct casting *self, const char *option, const char *name,
                      enum letter_kind kind)
{
    struct spelling spelling = {.word = name};
    bool is_known = false;
    for (size_t i = 0; i < self->automaton->letter_count; i++) {
        struct letter *letter = &self->automaton->letters[i];
        spelling_offer(&spelling, letter->name);
        if (!is_named(letter->name, name)) {
            continue;
        }
        is_known = true;
        if (self->options[i] && self->options[i] != option) {
            diag_error(self->diag, (struct span){0}, "'%s' is in both %s and %s", letter->name,
                       self->options[i], option);
        } else if (letter->kind == LETTER_SILENT && kind != LETTER_SILENT) {
            diag_error(self->diag, (struct span){0}, "%s names '%s', which is silent", option,
                       name);
        }
        self->options[i] = option;
        letter->kind = kind;
    }
    if (!is_known) {
        diag_error(self->diag, (struct span){0}, "%s names '%s', which is no action of the model%s",
                   option, name, spelling_hint(&spelling, self->automaton->pool));
    }
}

static void cast(struct casting *self, const char *option, const char *const *names,
                 enum letter_kind kind)
{
    for (; names && *names; names++) {
        cast_name(self, option, *names, kind);
    }
}

/* An event that no action can show needs no direction. */
static bool is_shown(const struct network *network, size_t event)
{
    for (size_t i = 0; i < network->sync_vector_count; i++) {
        if (network->sync_vectors[i].parties[0].event == event) {
            return true;
        }
    }
    for (size_t p = 0; p < network->process_count; p++) {
        for (size_t i = 0; i < network->processes[p].edge_count; i++) {
            const struct edge *edge = &network->processes[p].edges[i];
            if (edge->kind == EDGE_INTERNAL && edge->event == event) {
                return true;
            }
        }
    }
    return false;
}

static bool give_roles(struct automaton *automaton, const struct network *network,
                       const struct roles *roles, struct diag *diag)
{
    size_t errors = diag->errors;
    const char **options = g_new0(const char *, automaton->letter_count);
    struct casting casting = {automaton, options, diag};
    cast(&casting, "--hide", roles->hidden, LETTER_SILENT);
    cast(&casting, "--inputs", roles->inputs, LETTER_INPUT);
    cast(&casting, "--outputs", roles->outputs, LETTER_OUTPUT);
    for (size_t i = 0; roles_are_directed(roles) && i < network->event_count; i++) {
        if (automaton->letters[i].kind == LETTER_PLAIN && is_shown(network, i)) {
            diag_error(diag, (struct span){0},
                       "the action '%s' must be in one of --inputs, --outputs and --hide",
                       automaton->letters[i].name);
        }
    }
    g_free(options);
    return diag->errors == errors;
}

bool alphabet_open(struct network *network, const struct roles *roles, struct automaton *automaton,
                   struct open_network *open, struct diag *diag)
{
    specialize_network(network);
    uint8_t *uses = find_uses(network);
    open->network = with_environment(network, uses);
    open->environment = (uint32_t)network->process_count;
    list_letters(automaton, open, uses);
    g_free(uses);
    return give_roles(automaton, network, roles, diag);
}
