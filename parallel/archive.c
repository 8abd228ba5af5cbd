#include "parallel/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = 128 << 10, LEVEL = 1 };

bool archive_fail(struct archive *archive, int fault)
{
    archive->fault = archive->fault ? archive->fault : fault;
    archive->position = archive->length = archive->capacity = 0;
    return false;
}

static struct archive begin(int file)
{
    struct archive archive = {file, .fault = file < 0 ? errno : 0};
    archive.packed = malloc(BUFFER_BYTES);
    if (!archive.packed) {
        archive_fail(&archive, ENOMEM);
    }
    return archive;
}

struct archive archive_create(int folder, const char *name)
{
    struct archive archive =
        begin(openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    archive.packer = ZSTD_createCCtx();
    if (!archive.packer) {
        archive_fail(&archive, ENOMEM);
        return archive;
    }
    ZSTD_CCtx_setParameter(archive.packer, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(archive.packer, ZSTD_c_checksumFlag, 1);
    return archive;
}

struct archive archive_open(int folder, const char *name)
{
    struct archive archive = begin(openat(folder, name, O_RDONLY | O_CLOEXEC));
    archive.unpacker = ZSTD_createDCtx();
    if (!archive.unpacker) {
        archive_fail(&archive, ENOMEM);
    }
    return archive;
}

static bool reserve(struct archive *archive, size_t words)
{
    if (archive->fault || archive->capacity >= words) {
        return !archive->fault;
    }
    size_t capacity = words + BUFFER_BYTES / 8;
    uint64_t *larger = reallocarray(archive->words, capacity, 8);
    if (!larger) {
        return archive_fail(archive, ENOMEM);
    }
    archive->words = larger;
    archive->capacity = capacity;
    return true;
}

static void write_packed(struct archive *archive, size_t size)
{
    for (size_t done = 0; done < size && !archive->fault;) {
        ssize_t count = write(archive->file, archive->packed + done, size - done);
        if (count < 0) {
            archive_fail(archive, errno);
        }
        done += (size_t)count;
    }
}

static void pack(struct archive *archive, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer input = {archive->words, 8 * archive->length, 0};
    for (bool is_done = false; !is_done && !archive->fault;) {
        ZSTD_outBuffer output = {archive->packed, BUFFER_BYTES, 0};
        size_t left = ZSTD_compressStream2(archive->packer, &output, &input, directive);
        if (ZSTD_isError(left)) {
            archive_fail(archive, ENOMEM);
        }
        write_packed(archive, output.pos);
        is_done = directive == ZSTD_e_end ? left == 0 : input.pos == input.size;
    }
    archive->length = 0;
}

bool archive_make_room(struct archive *archive, size_t words)
{
    pack(archive, ZSTD_e_continue);
    return reserve(archive, words);
}

/* False at the end of the file. */
static bool has_input(struct archive *archive)
{
    if (archive->input.pos == archive->input.size) {
        ssize_t count = read(archive->file, archive->packed, BUFFER_BYTES);
        archive->input = (ZSTD_inBuffer){archive->packed, count > 0 ? (size_t)count : 0, 0};
        if (count < 0) {
            archive_fail(archive, errno);
        }
    }
    return archive->input.pos < archive->input.size;
}

static void unpack(struct archive *archive)
{
    ZSTD_outBuffer output = {archive->words, 8 * archive->capacity, 8 * archive->length};
    bool is_sound = true;
    while (is_sound && !archive->has_ended && output.pos < output.size) {
        size_t before = output.pos;
        bool is_fed = has_input(archive);
        size_t left = ZSTD_decompressStream(archive->unpacker, &output, &archive->input);
        archive->has_ended = left == 0;
        is_sound = !ZSTD_isError(left) && (is_fed || output.pos > before);
    }
    archive->length = output.pos / 8;
    if (!is_sound || archive->fault || output.pos % 8 ||
        (archive->has_ended && has_input(archive))) {
        archive_fail(archive, EBADMSG);
    }
}

bool archive_fill(struct archive *archive, size_t words)
{
    if (!reserve(archive, 1)) {
        return false;
    }
    archive->length -= archive->position;
    memmove(archive->words, archive->words + archive->position, 8 * archive->length);
    archive->position = 0;
    /* The count may come from a damaged file, so the buffer grows only with what is there. */
    do {
        unpack(archive);
    } while (archive->length < words && !archive->has_ended &&
             reserve(archive, 2 * archive->capacity));
    return archive->length >= words || (archive->length > 0 && archive_fail(archive, EBADMSG));
}

int archive_close(struct archive *archive)
{
    if (archive->packer) {
        pack(archive, ZSTD_e_end);
        if (!archive->fault && fsync(archive->file) != 0) {
            archive_fail(archive, errno);
        }
    }
    if (archive->file >= 0 && close(archive->file) != 0) {
        archive_fail(archive, errno);
    }
    ZSTD_freeCCtx(archive->packer);
    ZSTD_freeDCtx(archive->unpacker);
    free(archive->words);
    free(archive->packed);
    return archive->fault;
}
