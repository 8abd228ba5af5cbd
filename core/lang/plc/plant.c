/* Ties the program's variables to those of the same name in the plant. */
#include "core/lang/plc/lower.h"

static void add_link(struct lowering *self, struct plant_link link)
{
    *POOL_APPEND(self->pool, self->reading->links, self->reading->link_count) = link;
}

static const struct cell *plant_cell(const struct lowering *self, const char *name)
{
    return plc_find(self, self->reading->plant, 0, name);
}

static void enrol_cells(struct lowering *self, const struct network *network)
{
    for (size_t i = 0; i < network->variable_count; i++) {
        const struct variable *variable = &network->variables[i];
        for (uint32_t k = 0; variable->kind == VARIABLE_DATA && k < variable->cell_count; k++) {
            const struct cell *cell = &network->cells[variable->first_cell + k];
            if (!plc_enrol(self, self->reading->plant, 0, cell->name, cell)) {
                plc_enrol(self, self->reading->plant, 1, cell->name, cell);
            }
        }
    }
}

void plc_link_plant(struct lowering *self)
{
    const struct network *network = self->reading->plant->network;
    enrol_cells(self, network);
    for (uint32_t i = 0; i < self->program->cell_count; i++) {
        const struct scan_cell *named = &self->program->cells[i];
        const struct cell *other = named->is_hidden ? NULL : plant_cell(self, named->name);
        uint32_t cell = self->facts[i].alias;
        bool is_input = self->program->cells[cell].kind == SCAN_INPUT;
        if (other && plc_find(self, self->reading->plant, 1, named->name)) {
            FAIL(self, self->facts[i].where,
                 "two variables of the plant differ from '%s' only in case", named->name);
        }
        if (other && (is_input || (cell_is_variable(other) && self->facts[cell].is_written))) {
            add_link(self, (struct plant_link){is_input ? LINK_INPUT : LINK_OUTPUT, cell,
                                               .other = (uint32_t)(other - network->cells)});
        }
    }
}

static bool find_location(const struct network *network, const struct phrase *phrase,
                          struct plant_link *link)
{
    for (uint32_t p = 0; phrase->kind == PHRASE_MEMBER && p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        for (uint32_t k = 0;
             same_name(process->name, phrase->first->text) && k < process->location_count; k++) {
            if (same_name(process->locations[k].name, phrase->text)) {
                *link = (struct plant_link){LINK_LOCATION, .other = k, p};
                return true;
            }
        }
    }
    return false;
}

bool plc_find_in_plant(struct lowering *self, const struct phrase *phrase, struct operand *operand)
{
    if (!self->reading->plant || !self->is_query || self->frame->type) {
        return false;
    }
    const struct network *network = self->reading->plant->network;
    const char *name = phrase->kind == PHRASE_MEMBER
                           ? pool_printf(self->pool, "%s.%s", phrase->first->text, phrase->text)
                           : phrase->text;
    const struct cell *other = plant_cell(self, name);
    struct plant_link link = {LINK_INPUT, .other = other ? (uint32_t)(other - network->cells) : 0};
    if (!other && !find_location(network, phrase, &link)) {
        return false;
    }
    const struct plc_type *type =
        other && !other->is_boolean ? plc_number_type(FORM_I32) : &bool_type;
    const uint32_t *known = plc_find(self, self->reading->plant, 2, name);
    if (!known) {
        link.cell = plc_add_cell(self, type, name, SCAN_INPUT);
        self->program->cells[link.cell].is_hidden = false;
        self->program->cells[link.cell].range =
            other ? (struct range){other->min, other->max} : type->range;
        add_link(self, link);
        plc_enrol(self, self->reading->plant, 2, name,
                  known = pool_copy(self->pool, &link.cell, sizeof link.cell));
    }
    *operand = plc_place_at(self, type, *known);
    return true;
}
