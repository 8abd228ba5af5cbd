#include "core/game/skeleton.h"

#include "core/game/flat.h"
#include "core/lang/model.h"
#include "core/reach/pace.h"
#include "core/trace/interpreter.h"

/* Every letter stays and resets nothing. */
static struct skeleton *skeleton_new(const struct automaton *model, size_t location_count,
                                     uint32_t clock_count)
{
    struct skeleton *skeleton = POOL_NEW(model->pool, struct skeleton, 1);
    size_t count = location_count * model->letter_count;
    *skeleton = (struct skeleton){NULL, clock_count, model->letter_count,
                                  POOL_NEW(model->pool, struct skeleton_step, count)};
    for (size_t i = 0; i < count; i++) {
        skeleton->steps[i].target = (uint32_t)(i / model->letter_count);
    }
    return skeleton;
}

const struct skeleton *skeleton_in_turn(const struct automaton *model, uint32_t clock_count)
{
    struct skeleton *skeleton = skeleton_new(model, MAX(clock_count, 1), clock_count);
    for (size_t i = 0; i < clock_count * model->letter_count; i++) {
        uint32_t turn = skeleton->steps[i].target;
        skeleton->steps[i] =
            (struct skeleton_step){turn + 1 < clock_count ? turn + 1 : 0, (clock_set)1 << turn};
    }
    return skeleton;
}

static bool is_plain(const struct network *network, const char *path, struct diag *diag)
{
    const struct process *process = network->processes;
    if (network->process_count > 1 || network->clock_count > 1 + MAX_NEW_CLOCKS) {
        return diag_file_error(diag, path, "a skeleton has one process and at most %d clocks",
                               MAX_NEW_CLOCKS);
    }
    for (size_t i = 0; i < network->variable_count; i++) {
        if (network->variables[i].kind == VARIABLE_DATA) {
            return diag_file_error(diag, path, "a skeleton cannot have the variable '%s'",
                                   network->variables[i].name);
        }
    }
    for (uint32_t i = 0; i < process->location_count; i++) {
        const struct location *location = &process->locations[i];
        if (!expr_is(location->invariant, 1) || location->kind != LOCATION_NORMAL) {
            return diag_error(diag, location->where, "a skeleton cannot keep time from passing");
        }
        if (location->is_initial && i != process_first_initial(process)) {
            return diag_error(diag, location->where, "a skeleton has one initial location");
        }
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        if (!expr_is(process->edges[i].guard, 1)) {
            return diag_error(diag, process->edges[i].where, "a skeleton cannot have a guard");
        }
    }
    return true;
}

struct reading {
    const struct automaton *model, *flat;
    const struct network *network;
    struct diag *diag;
};

static bool read_edge(const struct reading *self, const struct flat_edge *edge,
                      struct skeleton_step *steps, bool *is_taken)
{
    const char *name = self->flat->letters[edge->letter].name;
    struct span where = party_edge(self->network, edge->origin.parties[0])->where;
    uint32_t letter = automaton_find_letter(self->model, name);
    if (edge->mishap) {
        return diag_error(self->diag, edge->mishap->where, "%s", edge->mishap->cause);
    }
    if (letter == NO_LETTER || automaton_is_silent(self->model, letter)) {
        return diag_error(self->diag, where, "the model shows no action '%s'", name);
    }
    if (is_taken[letter]) {
        return diag_error(self->diag, where,
                          "a skeleton is deterministic, but this is a second edge for '%s'", name);
    }
    is_taken[letter] = true;
    steps[letter].target = edge->target;
    for (size_t i = 0; i < edge->assignment_count; i++) {
        if (edge->assignments[i].source || edge->assignments[i].value) {
            return diag_error(self->diag, where, "a skeleton can set a clock only to 0");
        }
        steps[letter].resets |= (clock_set)1 << (edge->assignments[i].clock - 1);
    }
    return true;
}

static const struct skeleton *skeleton_of(const struct reading *self)
{
    const struct automaton *flat = self->flat;
    struct pool *pool = self->model->pool;
    struct skeleton *skeleton =
        skeleton_new(self->model, flat->location_count, (uint32_t)flat->clock_count - 1);
    skeleton->clocks = POOL_NEW(pool, const char *, flat->clock_count);
    for (size_t i = 0; i < skeleton->clock_count; i++) {
        skeleton->clocks[i] = pool_strdup(pool, flat->clocks[i + 1]);
    }
    for (size_t i = 0; i < flat->location_count; i++) {
        g_autofree bool *is_taken = g_new0(bool, skeleton->letter_count);
        for (size_t k = 0; k < flat->locations[i]->edge_count; k++) {
            if (!read_edge(self, &flat->locations[i]->edges[k],
                           skeleton->steps + i * skeleton->letter_count, is_taken)) {
                return NULL;
            }
        }
    }
    return skeleton;
}

const struct skeleton *skeleton_read(const struct automaton *model, const char *path,
                                     struct diag *diag)
{
    struct model *file = model_read(path, NULL, 0, diag);
    struct automaton *flat = file && is_plain(file->network, path, diag)
                                 ? automaton_of_network(file->network, &(struct roles){0}, diag)
                                 : NULL;
    struct pace unlimited = pace_start(&(struct search_settings){0});
    for (uint32_t i = 0; flat && i < flat->location_count; i++) {
        automaton_location(flat, i, &unlimited);
    }
    const struct skeleton *skeleton =
        flat ? skeleton_of(&(struct reading){model, flat, file->network, diag}) : NULL;
    automaton_free(flat);
    model_free(file);
    return skeleton;
}
