/* Checks a model's queries, or those given after it, and gives up after a minute.
 *
 *   cc verify.c $(pkg-config --cflags --libs foliot) -o verify */
#include <foliot.h>
#include <stdio.h>

static bool goes_on(void *context, const struct foliot_progress *progress)
{
    return progress->seconds < *(const double *)context;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "Usage: verify MODEL [QUERY...] (foliot %s)\n", foliot_version());
        return 2;
    }
    struct foliot_model *model = foliot_load(argv[1], NULL, 0);
    fputs(foliot_model_messages(model), stderr);

    double patience = 60;
    struct foliot_options options = {.progress = goes_on, .context = &patience};
    const char *const *queries = argc > 2 ? (const char *const *)argv + 2 : NULL;
    struct foliot_results *results = foliot_check(model, queries, (size_t)argc - 2, &options);
    foliot_model_free(model);

    int status = 0;
    for (size_t i = 0; i < results->count; i++) {
        const struct foliot_result *result = &results->items[i];
        printf("%s: %s\n", result->query,
               result->reason ? result->reason : foliot_verdict_name(result->verdict));
        for (size_t k = 0; result->trace && k < result->trace->step_count; k++) {
            const struct foliot_step *step = &result->trace->steps[k];
            printf("  after %s: %s\n", step->delay, step->action);
        }
        status |= result->verdict != FOLIOT_SATISFIED;
    }
    foliot_results_free(results);
    return status;
}
