#include "core/cover/toolchain.h"

#include "core/cover/items.h"
#include "core/cover/unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

_Atomic double clock_skipped_to;

double clock_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

bool clock_is_past(double deadline)
{
    return deadline <= clock_skipped_to || deadline <= clock_now();
}

char *scratch_new(struct diag *diag)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("foliot-cover-XXXXXX", &error);
    if (!folder) {
        diag_error(diag, (struct span){0}, "cannot make a scratch folder: %s", error->message);
    }
    return folder ? realpath(folder, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void scratch_remove(char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    if (folder) {
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    free(folder);
}

bool child_wait(int child, double deadline)
{
    enum { LONGEST_PAUSE = 2000 };
    int status = 0;
    for (gulong pause = 100; waitpid(child, &status, WNOHANG) == 0; pause += pause / 4) {
        if (clock_is_past(deadline)) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return false;
        }
        pause = MIN(pause, LONGEST_PAUSE);
        g_usleep(pause);
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void limit_child(void *unused)
{
    (void)unused;
    const rlim_t file_bytes = 1 << 28;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_bytes, file_bytes});
}

bool child_run(const char *const *command, const char *folder, const char *scratch, double deadline,
               GString *output)
{
    g_autofree char *log_path = g_build_filename(scratch, "output", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, TRUE);
    environment = g_environ_setenv(environment, "ASAN_OPTIONS",
                                   "verify_asan_link_order=0:detect_leaks=0:symbolize=0:hard_rss_"
                                   "limit_mb=2048:detect_stack_use_after_return=1",
                                   TRUE);
    g_autoptr(GError) error = NULL;
    int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    GPid child = 0;
    bool has_started =
        g_spawn_async_with_fds(folder, (char **)command, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                               limit_child, NULL, &child, -1, log, log, &error);
    close(log);
    bool succeeded = has_started && child_wait(child, deadline);
    g_autofree char *printed = NULL;
    if (g_file_get_contents(log_path, &printed, NULL, NULL)) {
        g_string_append(output, has_started ? printed : error->message);
    }
    return succeeded;
}

static void add_words(GPtrArray *list, const char *const *words)
{
    for (; *words; words++) {
        g_ptr_array_add(list, (char *)*words);
    }
}

GPtrArray *toolchain_flags(const struct cover_options *options)
{
    GPtrArray *flags = g_ptr_array_new();
    EACH_ITEM (flag, options->flags, options->flag_count) {
        g_ptr_array_add(flags, (char *)*flag);
    }
    /* __NO_CTYPE makes glibc's isdigit and its kin calls, which have models. */
    add_words(flags,
              (const char *[]){"-xc", "-O0", "-w", "-D__NO_CTYPE", "-ffp-contract=off", NULL});
    return flags;
}

LLVMModuleRef toolchain_compile(const struct build *build, const char *text,
                                enum build_purpose purpose, GString *messages)
{
    /* Runs and formulas check pointers by themselves. */
    static const char *const for_analysis[] = {
        "-fno-sanitize=null,alignment,pointer-overflow,object-size,nonnull-attribute,"
        "returns-nonnull-attribute",
        "-Xclang", "-disable-O0-optnone", NULL};
    static const char *const for_running[] = {"-fsanitize=address",
                                              "-fno-sanitize-address-use-after-scope", NULL};
    g_autofree char *source = g_build_filename(build->scratch, HARNESS_FILE, NULL);
    g_autofree char *bitcode = g_build_filename(build->scratch, "tests.bc", NULL);
    g_autoptr(GPtrArray) command = toolchain_flags(build->options);
    g_ptr_array_insert(command, 0, FOLIOT_CLANG);
    add_words(command, (const char *[]){"-gline-tables-only", "-fno-discard-value-names",
                                        "-fsanitize=undefined,float-cast-overflow",
                                        "-fsanitize-trap=undefined,float-cast-overflow", "-Xclang",
                                        "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o",
                                        bitcode, NULL});
    add_words(command, purpose == BUILD_FOR_ANALYSIS ? for_analysis : for_running);
    g_ptr_array_add(command, NULL);
    LLVMMemoryBufferRef buffer = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (g_file_set_contents(source, text, -1, NULL) &&
        child_run((const char **)command->pdata, NULL, build->scratch, build->deadline, messages) &&
        !LLVMCreateMemoryBufferWithContentsOfFile(bitcode, &buffer, &message)) {
        LLVMParseBitcodeInContext2(build->context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMDisposeMessage(message);
    return module;
}

bool toolchain_link(const struct build *build, LLVMModuleRef module, GString *messages)
{
    /* The shared runtime links in a fraction of the time. */
    static const char *const command[] = {FOLIOT_CLANG,      "-w",     "-fsanitize=address",
                                          "-shared-libasan", "-rpath", FOLIOT_CLANG_RUNTIME,
                                          "tests.bc",        "-o",     "tests",
                                          "-lcmocka",        "-lm",    NULL};
    g_autofree char *bitcode = g_build_filename(build->scratch, "tests.bc", NULL);
    return LLVMWriteBitcodeToFile(module, bitcode) == 0 &&
           child_run(command, build->scratch, build->scratch, build->deadline, messages);
}
