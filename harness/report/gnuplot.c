#include "harness/report/gnuplot.h"

#include "harness/base/encoding.h"
#include "harness/report/render.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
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

// Returns an errno value, or 0.
static int run_to_files(const char *folder, const char *const *words, int output, int messages,
                        int *status) {
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    if (posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO) ||
        posix_spawn_file_actions_addchdir_np(&actions, folder))
        cause = ENOMEM;
    else
        cause = posix_spawnp(&pid, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!cause && waitpid(pid, status, 0) < 0)
        cause = errno;
    return cause;
}

static bool run(const char *folder, const char *const *words, Text *output, Error *error) {
    // Files in memory cannot fill up and block, as two pipes could.
    const int output_file = memfd_create("output", MFD_CLOEXEC);
    const int message_file = memfd_create("messages", MFD_CLOEXEC);
    Text messages = {0};
    int status = 0;
    int cause = output_file < 0 || message_file < 0
                    ? errno
                    : run_to_files(folder, words, output_file, message_file, &status);
    cause = cause ? cause : read_back(output_file, output);
    cause = cause ? cause : read_back(message_file, &messages);
    close(output_file);
    close(message_file);
    if (cause == ENOENT)
        error_set(error, "gnuplot is not installed (the package is gnuplot-nox or gnuplot)");
    else if (cause)
        error_set(error, "cannot run gnuplot: %s", strerror(cause));
    else if (WIFSIGNALED(status))
        error_set(error, "gnuplot was ended: %s", strsignal(WTERMSIG(status)));
    else if (status || !output->length)
        error_set(error, "gnuplot failed: %s",
                  trim(messages.bytes + (messages.length > 400 ? messages.length - 400 : 0)));
    text_free(&messages);
    return !cause && !status && output->length;
}

bool gnuplot_version(Text *version, Error *error) {
    return run("/", (const char *[]){"gnuplot", "--version", NULL}, version, error);
}

bool gnuplot_draw(const char *folder, const char *setup, const char *script, Text *image,
                  Error *error) {
    return run(folder, (const char *[]){"gnuplot", "-d", "-e", setup, script, NULL}, image, error);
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
