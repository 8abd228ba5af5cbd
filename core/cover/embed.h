/* embed.h: puts a file of the build folder between `name_begin` and `name_end`. */
#pragma once

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.balign 8\n" #name "_begin: .incbin \"" FOLIOT_EMBEDDED_FOLDER  \
            "/" file "\"\n" #name "_end:\n.popsection");                                           \
    extern const char name##_begin[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")))
