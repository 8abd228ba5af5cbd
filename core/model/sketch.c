#include "core/model/sketch.h"

const struct caption *caption_find(const struct captions *captions, enum caption_kind kind)
{
    for (size_t i = 0; i < captions->count; i++) {
        if (captions->items[i].kind == kind) {
            return &captions->items[i];
        }
    }
    return NULL;
}

const char *caption_text(const struct captions *captions, enum caption_kind kind)
{
    const struct caption *caption = caption_find(captions, kind);
    return caption ? caption->text : NULL;
}
