/* Shows a process a made-up container, by LD_PRELOAD. See host.rs.
 * The files of its control group are read from the working folder. Nothing is enforced.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

int open64(const char *path, int flags, ...) {
    static const char root[] = "/sys/fs/cgroup/";
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (strcmp(path, "/proc/self/cgroup") == 0) {
        path = "cgroup";
    } else if (strncmp(path, root, strlen(root)) == 0) {
        path += strlen(root);
    }
    return openat64(AT_FDCWD, path, flags, mode);
}
