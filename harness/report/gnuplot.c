#include "harness/report/gnuplot.h"

#include "harness/base/encoding.h"
#include "harness/base/file.h"
#include "harness/report/render.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int read_back(int file, Text *text) {
    char chunk[1 << 16];
    ssize_t length = 0;
    text_add_bytes(text, "", 0);
    while ((length = pread(file, chunk, sizeof chunk, (off_t)text->length)) > 0)
        text_add_bytes(text, chunk, (size_t)length);
    return length < 0 ? errno : 0;
}

static int spawn(Gnuplot *gnuplot, const char *const *words) {
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    for (int i = 0; i < 3 && !cause; i++)
        cause = posix_spawn_file_actions_adddup2(&actions, gnuplot->files[i], i);
    cause = cause ? cause
                  : posix_spawnp(&gnuplot->pid, words[0], &actions, NULL, (char *const *)words,
                                 environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static Gnuplot start(const char *const *words, const Text *input) {
    // Files in memory cannot fill up and block, as pipes could.
    Gnuplot gnuplot = {0};
    for (int i = 0; i < 3; i++)
        if ((gnuplot.files[i] = memfd_create("gnuplot", MFD_CLOEXEC)) < 0)
            gnuplot.cause = errno;
    if (!gnuplot.cause && (!write_all(gnuplot.files[0], input->bytes, input->length) ||
                           lseek(gnuplot.files[0], 0, SEEK_SET) != 0))
        gnuplot.cause = errno;
    gnuplot.cause = gnuplot.cause ? gnuplot.cause : spawn(&gnuplot, words);
    return gnuplot;
}

Gnuplot gnuplot_start(const char *folder, const char *setup, const Text *script) {
    Text input = {0};
    text_add(&input, "cd ");
    gnuplot_quote(&input, folder, SIZE_MAX);
    text_add(&input, "\n%s", text_string(script));
    const Gnuplot gnuplot =
        start((const char *[]){"gnuplot", "-d", "-e", setup, "/dev/stdin", NULL}, &input);
    text_free(&input);
    return gnuplot;
}

bool gnuplot_finish(const Gnuplot *gnuplot, Text *image, Error *error) {
    Text messages = {0};
    int status = 0;
    int cause = gnuplot->cause;
    if (!cause && waitpid(gnuplot->pid, &status, 0) < 0)
        cause = errno;
    cause = cause ? cause : read_back(gnuplot->files[STDOUT_FILENO], image);
    cause = cause ? cause : read_back(gnuplot->files[STDERR_FILENO], &messages);
    for (int i = 0; i < 3; i++)
        close(gnuplot->files[i]);
    if (cause == ENOENT)
        error_set(error, "gnuplot is not installed (the package is gnuplot-nox or gnuplot)");
    else if (cause)
        error_set(error, "cannot run gnuplot: %s", strerror(cause));
    else if (WIFSIGNALED(status))
        error_set(error, "gnuplot was ended: %s", strsignal(WTERMSIG(status)));
    else if (status || !image->length)
        error_set(error, "gnuplot failed: %s",
                  trim(messages.bytes + (messages.length > 400 ? messages.length - 400 : 0)));
    text_free(&messages);
    return !cause && !status && image->length;
}

bool gnuplot_version(Text *version, Error *error) {
    const Gnuplot gnuplot = start((const char *[]){"gnuplot", "--version", NULL}, &(Text){0});
    return gnuplot_finish(&gnuplot, version, error);
}

// Every byte that gnuplot could act on becomes an octal escape; the rest stay, for people to edit.
void gnuplot_quote(Text *script, const char *string, size_t max_letters) {
    enum { MAX_LITERAL_BYTES = 600 }; // gnuplot 6 splits a line at 1,024 and runs the rest
    Text printable = {0};
    text_add_printable(&printable, string);
    const char *at = text_string(&printable);
    const size_t letters = text_width(at) > max_letters ? max_letters - 3 : max_letters;
    const size_t start = script->length;
    text_add(script, "\"");
    bool escaped = false;
    for (size_t seen = 0; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if ((byte & 0xc0) != 0x80 &&
            (++seen > letters || script->length - start > MAX_LITERAL_BYTES)) {
            text_add(script, "...");
            break;
        }
        // A digit after an escape would be read as part of it.
        escaped = byte > '~' || (escaped && isdigit(byte)) ||
                  !(isalnum(byte) || strchr(" _.,:()/+-=*?", byte));
        // gnuplot's SVG writer leaves '>' as it is, and "]]>" is not XML.
        if (byte == '>' && at > printable.bytes && at[-1] == ']')
            text_add(script, " ");
        text_add(script, escaped ? "\\%03o" : "%c", byte);
    }
    text_add(script, "\"");
    text_free(&printable);
}
