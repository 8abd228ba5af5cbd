/* An implementation of machine.xta, for `foliot testrun` in virtual and in real time.
 *
 *   cc -O2 -o machine machine.c
 *
 * With the argument --bug, the heater has gone to sleep if the button is pressed 6 or more after
 * the coin, and the coffee comes too late. */
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The machine itself. It knows nothing of the protocol. Times are in the model's units. */

struct machine {
    bool has_bug;
    bool is_paid;
    double paid_at;
    const char *output; /* the next one, or NULL */
    double due;
};

static void plan(struct machine *machine, const char *output, double date)
{
    machine->output = output;
    machine->due = date;
}

static void take_input(struct machine *machine, const char *input, double date)
{
    double since_coin = date - machine->paid_at;
    if (strcmp(input, "coin") == 0 && !machine->output) {
        machine->is_paid = true;
        machine->paid_at = date;
        plan(machine, "refund", date + 9);
    } else if (strcmp(input, "button") == 0 && machine->is_paid && since_coin <= 8) {
        double warming = machine->has_bug && since_coin >= 6 ? 2 : 0;
        machine->is_paid = false;
        plan(machine, since_coin < 1 ? "weak_coffee" : "coffee",
             date + (since_coin < 1 ? 1.5 : 4 + warming));
    }
}

static const char *give_output(struct machine *machine)
{
    const char *output = machine->output;
    machine->output = NULL;
    machine->is_paid = false;
    return output;
}

/* The adapter. It reads the tester's lines, and answers them. */

enum { LINE_BYTES = 256 };

/* Gives the rest of the line if it starts with these words, or else NULL. */
static const char *after(const char *line, const char *words)
{
    return strncmp(line, words, strlen(words)) == 0 ? line + strlen(words) : NULL;
}

static bool read_line(char *line)
{
    bool has_line = fgets(line, LINE_BYTES, stdin) != NULL;
    line[has_line ? strcspn(line, "\n") : 0] = '\0';
    return has_line && !after(line, "quit");
}

/* The tester divides times only by powers of 2, as this machine does, so a double is exact. */
static double read_time(const char *text)
{
    char *rest = NULL;
    double time = strtod(text, &rest);
    return *rest == '/' ? time / strtod(rest + 1, NULL) : time;
}

static void run_in_virtual_time(struct machine *machine)
{
    char line[LINE_BYTES];
    for (double date = 0; read_line(line);) {
        double end = after(line, "wait ") ? date + read_time(after(line, "wait ")) : date;
        if (after(line, "input ")) {
            take_input(machine, after(line, "input "), date);
        } else if (machine->output && machine->due <= end) {
            printf("output %s %.20f\n", give_output(machine), machine->due - date);
            date = machine->due;
        } else {
            puts("waited");
            date = end;
        }
    }
}

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void run_in_real_time(struct machine *machine, double unit)
{
    char line[LINE_BYTES];
    for (;;) {
        double left = machine->due * unit - microseconds();
        int milliseconds = !machine->output ? -1 : left > 0 ? (int)(left / 1e3) + 1 : 0;
        if (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, milliseconds) == 0) {
            printf("output %s\n", give_output(machine));
        } else if (!read_line(line)) {
            return;
        } else if (after(line, "input ")) {
            take_input(machine, after(line, "input "), microseconds() / unit);
        }
    }
}

int main(int argc, char **argv)
{
    struct machine machine = {.has_bug = argc > 1 && strcmp(argv[1], "--bug") == 0};
    char line[LINE_BYTES];
    /* Each answer must go out at once, and poll must not miss a line that waits in a buffer. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    setvbuf(stdin, NULL, _IONBF, 0);
    if (!read_line(line)) {
        return EXIT_FAILURE;
    }
    puts("ready");
    if (after(line, "init real ")) {
        run_in_real_time(&machine, strtod(after(line, "init real "), NULL));
    } else {
        run_in_virtual_time(&machine);
    }
    return EXIT_SUCCESS;
}
