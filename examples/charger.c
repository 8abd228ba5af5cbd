/* One step of a battery charger, for `foliot cover`. The hardware layer has no definition. */
#include <stdbool.h>
#include <stdint.h>

enum phase { IDLE, BULK, TOP_UP, FAULT };

struct charger {
    enum phase phase;
    uint16_t target_millivolts;
    uint8_t strikes;
};

int adc_read(uint8_t channel, uint16_t *raw);
enum phase charger_step(struct charger *charger, bool is_plugged_in);

static int clamp(int value, int low, int high)
{
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

enum phase charger_step(struct charger *charger, bool is_plugged_in)
{
    uint16_t raw = 0;
    if (!is_plugged_in) {
        return charger->phase = IDLE;
    }
    if (adc_read(2, &raw) != 0) {
        return ++charger->strikes >= 3 ? charger->phase = FAULT : charger->phase;
    }
    int millivolts = clamp(raw * 5 - 200, 0, 4500);
    if (millivolts > 5000) {
        return charger->phase = FAULT;
    }
    if (charger->phase == BULK && millivolts == charger->target_millivolts) {
        charger->phase = TOP_UP;
    }
    return charger->phase;
}
