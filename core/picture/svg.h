/* svg.h: an automaton as an SVG element. */
#pragma once

#include "core/model/network.h"
#include "core/picture/measure.h"

/* The rules that the elements need, for a <style>. */
extern const char svg_style[];

/* Appends an <svg> for a sketch that is laid out, and gives its size. Location i has the attribute
 * data-location="i", and arrow i data-arrow="i". With `as_boxes`, a location holds its captions;
 * otherwise it is UPPAAL's circle. */
struct extent svg_append_sketch(GString *out, const struct sketch *sketch,
                                const struct process *process, bool as_boxes);
