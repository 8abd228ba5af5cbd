/* placement.h: which processors threads and ranks run on. Binding is advice: where the system
 * refuses it, everything runs unbound. */
#pragma once

struct placement;

/* NULL, which the other calls accept, if the threads are better left to the scheduler: when they
 * would not fill the allowed cores, when they outnumber the processors, or under OMP_PROC_BIND. */
struct placement *placement_plan(unsigned threads);
/* Pins the calling thread. Each core gets one thread before any gets two. */
void placement_enter(const struct placement *placement, unsigned thread);
/* Gives the calling thread the mask that the planning thread had. */
void placement_leave(const struct placement *placement);
void placement_free(struct placement *placement);

/* Binds this process to one of `shares` compact parts of all that its cgroup allows. */
void placement_take_share(unsigned share, unsigned shares);
