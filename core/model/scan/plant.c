#include "core/model/scan/plant.h"

const struct channel *plant_scan_channel(const struct network *network)
{
    for (size_t i = 0; i < network->channel_count; i++) {
        if (g_ascii_strcasecmp(network->channels[i].name, "scan") == 0) {
            return &network->channels[i];
        }
    }
    return NULL;
}
