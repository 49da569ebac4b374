// Loaded into one program with LD_PRELOAD, it stands in for two faults of the system that a test cannot really cause.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// Whatever touches a path with this name in it waits for ever, as on a network drive that has gone.
static void stall(const char *path) {
  while (path && strstr(path, "/stalled")) pause();
}

int statx(int folder, const char *path, int flags, unsigned mask, void *result) {
  stall(path);
  return ((int (*)(int, const char *, int, unsigned, void *))dlsym(RTLD_NEXT, "statx"))(folder, path, flags, mask, result);
}

int open64(const char *path, int flags, int mode) {
  stall(path);
  return ((int (*)(const char *, int, int))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}

char *realpath(const char *path, char *result) {
  stall(path);
  return ((char *(*)(const char *, char *))dlsym(RTLD_NEXT, "realpath"))(path, result);
}

// Once the file that CLOCK_SHIFT names exists, the time of day is later by the seconds that it holds.
int clock_gettime(clockid_t clock, struct timespec *time) {
  int failed = ((int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
  const char *path = getenv("CLOCK_SHIFT");
  FILE *file = clock == CLOCK_REALTIME && path ? fopen(path, "r") : NULL;
  if (!file) return failed;
  long seconds;
  if (fscanf(file, "%ld", &seconds) == 1) time->tv_sec += seconds;
  fclose(file);
  return failed;
}
