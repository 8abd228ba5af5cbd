/* Finds the combinations of moves whose guards hold. */
#include "core/eval/footprint.h"
#include "core/semantics/atoms.h"

/* Code behind a clock guard that fails is never reached, and cannot be at fault. */
__attribute__((cold)) static enum outcome
guard_failed(struct expander *self, const struct move *move, uint32_t atoms_before)
{
    for (size_t i = 0; i < atoms_before; i++) {
        atoms_push(&self->atoms, move->atoms[i]);
    }
    return expander_admits(self) ? expander_fail(self, move, NO_PROCESS) : OUTCOME_IMPOSSIBLE;
}

static enum outcome run_guard(struct expander *self, const struct move *move)
{
    int64_t holds = machine_run(&self->machine, move->guard, self->source);
    for (size_t i = 0; holds && i < self->machine.test_count; i++) {
        if (!expander_require(self, self->machine.tests[i])) {
            return OUTCOME_IMPOSSIBLE;
        }
    }
    if (holds == MACHINE_FAULT) {
        return guard_failed(self, move, move->early_atoms);
    }
    return holds ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
}

/* Checks a guard whose gate has passed, and pushes its atoms. The caller pops them in any case. */
static inline enum outcome enter(struct expander *self, const struct move *move)
{
    if (move->guard) {
        enum outcome outcome = run_guard(self, move);
        if (outcome != OUTCOME_TAKEN) {
            return outcome;
        }
    }
    for (size_t i = 0; i < move->atom_count; i++) {
        if (!opposites_admit(self->opposites, move->atoms[i])) {
            return OUTCOME_IMPOSSIBLE;
        }
        atoms_push(&self->atoms, move->atoms[i]);
    }
    return OUTCOME_TAKEN;
}

static inline int64_t channel_in(struct expander *self, const struct move *move, uint64_t *state)
{
    return move->channel_code ? machine_run(&self->machine, move->channel_code, state)
                              : move->channel;
}

static inline enum outcome enter_receiver(struct expander *self, const struct move *move,
                                          uint32_t channel)
{
    enum outcome outcome =
        gate_passes(&move->gate, self->source) ? enter(self, move) : OUTCOME_IMPOSSIBLE;
    if (outcome != OUTCOME_TAKEN || !move->channel_code) {
        return outcome;
    }
    int64_t named = channel_in(self, move, self->source);
    if (named == MACHINE_FAULT) {
        return guard_failed(self, move, 0);
    }
    return named == channel ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
}

struct move_range {
    const struct move *const *next, *const *end;
};

static inline struct move_range moves_at(const struct port *port, const uint64_t *state)
{
    const uint32_t *starts = &port->starts[field_bits(&port->location, state)];
    return (struct move_range){port->moves + starts[0], port->moves + starts[1]};
}

static inline bool hand_over(struct expander *self)
{
    bool is_allowed = !self->is_committed;
    for (size_t i = 0; !is_allowed && i < self->party_count; i++) {
        is_allowed = self->parties[i]->leaves_committed;
    }
    return !is_allowed || self->handler(self);
}

static bool pair_up(struct expander *self, uint32_t channel)
{
    const struct port_list *receivers = &self->system->receivers[channel];
    const struct move *sender = self->parties[0];
    uint32_t height = self->atoms.count;
    self->party_count = 2;
    for (const struct port *port = receivers->ports; port < receivers->ports + receivers->count;
         port++) {
        struct move_range moves = moves_at(port, self->source);
        for (; moves.next < moves.end && port->process != sender->process; moves.next++) {
            self->parties[1] = *moves.next;
            enum outcome outcome = enter_receiver(self, *moves.next, channel);
            if (outcome == OUTCOME_FAULT || (outcome == OUTCOME_TAKEN && !hand_over(self))) {
                return false;
            }
            self->atoms.count = height;
        }
    }
    return true;
}

static bool broadcast(struct expander *self, uint32_t channel, const struct port *port);

enum attendance { ATTENDANCE_OPTIONAL, ATTENDANCE_CERTAIN, ATTENDANCE_STOPPED };

/* Goes on with each move by which one receiver can join. Without `joins`, it notes their guards
 * among the absences instead. Sets `is_enabled` if there is such a move. */
static enum attendance attend(struct expander *self, uint32_t channel, const struct port *port,
                              bool joins, bool *is_enabled)
{
    uint32_t height = self->atoms.count;
    uint32_t party_count = self->party_count;
    size_t absent = self->absences.ends->len;
    bool is_certain = false;
    for (struct move_range moves = moves_at(port, self->source); moves.next < moves.end;
         moves.next++) {
        enum outcome outcome = enter_receiver(self, *moves.next, channel);
        if (outcome == OUTCOME_TAKEN && joins) {
            *is_enabled = true;
            is_certain |= self->atoms.count == height;
            self->parties[self->party_count++] = *moves.next;
            bool is_empty = self->atoms.count > height && !expander_admits(self);
            outcome = is_empty || broadcast(self, channel, port + 1) ? outcome : OUTCOME_FAULT;
            self->party_count = party_count;
            boxes_truncate(&self->absences, absent);
        } else if (outcome == OUTCOME_TAKEN) {
            boxes_add(&self->absences, &self->atoms, height);
        }
        self->atoms.count = height;
        if (outcome == OUTCOME_FAULT) {
            return ATTENDANCE_STOPPED;
        }
    }
    return is_certain ? ATTENDANCE_CERTAIN : ATTENDANCE_OPTIONAL;
}

/* Adds each choice for the receivers from `port` on. The absences are subtracted at the end. */
static bool broadcast(struct expander *self, uint32_t channel, const struct port *port)
{
    const struct port_list *receivers = &self->system->receivers[channel];
    for (; port < receivers->ports + receivers->count; port++) {
        struct move_range moves = moves_at(port, self->source);
        if (moves.next == moves.end || port->process == self->parties[0]->process) {
            continue;
        }
        if (moves.next + 1 == moves.end && (*moves.next)->is_gate_only) {
            self->parties[self->party_count] = *moves.next;
            self->party_count += gate_passes(&(*moves.next)->gate, self->source);
            continue;
        }
        bool is_enabled = false;
        enum attendance attendance = attend(self, channel, port, true, &is_enabled);
        if (attendance != ATTENDANCE_OPTIONAL) {
            return attendance == ATTENDANCE_CERTAIN;
        }
        if (is_enabled) {
            attend(self, channel, port, false, &is_enabled);
            if (!leaves_something(self, &self->absences, self->absences.ends->len)) {
                return true;
            }
        }
    }
    size_t absent = self->absences.ends->len;
    return absent ? each_piece_outside(self, &self->absences, 0, absent, hand_over)
                  : hand_over(self);
}

static bool start_move(struct expander *self, const struct move *move)
{
    enum outcome outcome = enter(self, move);
    if (outcome != OUTCOME_TAKEN) {
        return outcome != OUTCOME_FAULT;
    }
    self->parties[0] = move;
    self->party_count = 1;
    if (!move->sends) {
        return self->handler(self);
    }
    int64_t channel = channel_in(self, move, self->source);
    if (channel == MACHINE_FAULT) {
        return guard_failed(self, move, 0) != OUTCOME_FAULT;
    }
    self->channel = &self->system->network->channels[channel];
    if (!self->channel->is_broadcast) {
        return pair_up(self, (uint32_t)channel);
    }
    boxes_truncate(&self->absences, 0);
    return broadcast(self, (uint32_t)channel, self->system->receivers[channel].ports);
}

/* Adds each choice for the parties from `port` on. The last choice of each needs no call. */
static bool join_parties(struct expander *self, const struct port *port, const struct port *end)
{
    for (; port < end; port++) {
        struct move_range moves = moves_at(port, self->source);
        uint32_t height = self->atoms.count;
        uint32_t position = self->party_count;
        enum outcome outcome = port->is_weak ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
        while (moves.next < moves.end) {
            const struct move *move = *moves.next++;
            self->atoms.count = height;
            self->parties[position] = move;
            self->party_count = position + 1;
            outcome =
                gate_passes(&move->gate, self->source) ? enter(self, move) : OUTCOME_IMPOSSIBLE;
            if (outcome == OUTCOME_FAULT || (outcome == OUTCOME_TAKEN && moves.next < moves.end &&
                                             !join_parties(self, port + 1, end))) {
                return false;
            }
        }
        if (outcome != OUTCOME_TAKEN) {
            return true;
        }
    }
    return self->party_count == 0 || hand_over(self);
}

/* Keeps the candidates whose gates pass. Without a branch, since no predictor could learn them. */
size_t expander_sift(struct expander *expander)
{
    const struct trigger *triggers = expander->system->triggers;
    const uint64_t *source = expander->source;
    uint32_t *candidates = expander->candidates;
    uint64_t awake = expander->awake;
    size_t kept = 0;
    for (size_t i = 0; i < expander->candidate_count; i++) {
        const struct trigger *trigger = &triggers[candidates[i]];
        candidates[kept] = candidates[i];
        kept += (unsigned)gate_passes(&trigger->gates[0], source) &
                (unsigned)gate_passes(&trigger->gates[1], source) &
                (unsigned)((trigger->wakes & awake) != 0);
    }
    return expander->candidate_count = kept;
}

static bool has_committed_party(const struct port_list *list, const uint64_t *state)
{
    bool has = false;
    for (size_t i = 0; !has && i < list->count; i++) {
        struct move_range moves = moves_at(&list->ports[i], state);
        has = moves.next < moves.end && (*moves.next)->leaves_committed;
    }
    return has;
}

/* Channels and vectors share their wake bits. A trigger that was woken for another has no action,
 * and its guards cannot be at fault. */
__attribute__((cold)) static bool excuse_false_wake(struct expander *self,
                                                    const struct trigger *trigger)
{
    const struct network *network = self->system->network;
    const struct move *move = trigger->move;
    if (!self->is_committed || (trigger->wakes & WAKES_ALWAYS) ||
        (!move && has_committed_party(trigger->vector, self->source))) {
        return false;
    }
    g_autoptr(GArray) channels = numbers_new();
    if (move) {
        footprint_handles(network, network->processes[move->process].edges[move->edge].channel,
                          network->channel_count, channels);
    }
    for (size_t i = 0; i < channels->len; i++) {
        if (has_committed_party(&self->system->receivers[number_at(channels, i)], self->source)) {
            return false;
        }
    }
    self->failure.fault.kind = FAULT_NONE;
    return true;
}

bool expander_each_action_of(struct expander *expander, size_t first, size_t count,
                             action_handler handler)
{
    uint32_t height = expander->atoms.count;
    bool goes_on = true;
    expander->handler = handler;
    for (size_t i = first; goes_on && i < first + count; i++) {
        const struct trigger *trigger = &expander->system->triggers[expander->candidates[i]];
        expander->party_count = 0;
        expander->channel = NULL;
        goes_on = trigger->move ? start_move(expander, trigger->move)
                                : join_parties(expander, trigger->vector->ports,
                                               trigger->vector->ports + trigger->vector->count);
        goes_on = goes_on || excuse_false_wake(expander, trigger);
        expander->atoms.count = height;
    }
    return goes_on;
}

bool expander_each_action(struct expander *expander, action_handler handler)
{
    return expander_each_action_of(expander, 0, expander_sift(expander), handler);
}

/* The channel of a move that is enabled in `state`; else NO_CHANNEL, or MACHINE_FAULT. Moves on
 * urgent channels have no clock guards. */
enum { NO_CHANNEL = -1 };

static int64_t offered_channel(struct expander *self, const struct move *move, uint64_t *state)
{
    if (!gate_passes(&move->gate, state)) {
        return NO_CHANNEL;
    }
    int64_t holds = move->guard ? machine_run(&self->machine, move->guard, state) : true;
    int64_t channel = holds == MACHINE_FAULT ? holds
                      : holds                ? channel_in(self, move, state)
                                             : NO_CHANNEL;
    if (channel == MACHINE_FAULT) {
        expander_fail(self, move, NO_PROCESS);
    }
    return channel;
}

static enum outcome may_delay_despite(struct expander *self, const struct move *sender,
                                      uint64_t *state)
{
    int64_t channel = offered_channel(self, sender, state);
    if (channel < 0 || !self->system->network->channels[channel].is_urgent) {
        return channel == MACHINE_FAULT ? OUTCOME_FAULT : OUTCOME_TAKEN;
    }
    if (self->system->network->channels[channel].is_broadcast) {
        return OUTCOME_IMPOSSIBLE;
    }
    const struct port_list *receivers = &self->system->receivers[channel];
    for (size_t i = 0; i < receivers->count; i++) {
        struct move_range moves = moves_at(&receivers->ports[i], state);
        for (; moves.next < moves.end && receivers->ports[i].process != sender->process;
             moves.next++) {
            int64_t offered = offered_channel(self, *moves.next, state);
            if (offered == channel || offered == MACHINE_FAULT) {
                return offered == channel ? OUTCOME_IMPOSSIBLE : OUTCOME_FAULT;
            }
        }
    }
    return OUTCOME_TAKEN;
}

enum outcome expander_may_delay(struct expander *expander, uint64_t *state, int32_t pauses)
{
    const struct system *system = expander->system;
    enum outcome outcome = pauses ? OUTCOME_IMPOSSIBLE : OUTCOME_TAKEN;
    for (size_t p = 0; outcome == OUTCOME_TAKEN && p < system->urgent_sender_count; p++) {
        const struct site *site = runner_site(&system->runners[system->urgent_senders[p]], state);
        for (size_t i = 0; outcome == OUTCOME_TAKEN && i < site->urgent_send_count; i++) {
            outcome = may_delay_despite(expander, site->urgent_sends[i], state);
        }
    }
    return outcome;
}
