// Stands in for SQLite's operating system. It has a clock and random numbers, but no files, so SQL can reach none.
#include <sqlite3.h>
#include <stddef.h>
#include <sys/random.h>
#include <time.h>

static const sqlite3_int64 UNIX_EPOCH_IN_JULIAN_MS = 210866760000000;

static int refuse_to_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *given_flags) {
  (void)vfs, (void)name, (void)flags, (void)given_flags;
  file->pMethods = NULL;
  return SQLITE_CANTOPEN;
}

static int refuse_access(sqlite3_vfs *vfs, const char *name, int flags, int *is_allowed) {
  (void)vfs, (void)name, (void)flags;
  *is_allowed = 0;
  return SQLITE_OK;
}

static int refuse_path(sqlite3_vfs *vfs, const char *name, int size, char *path) {
  (void)vfs, (void)name, (void)size, (void)path;
  return SQLITE_CANTOPEN;
}

static int fill_randomly(sqlite3_vfs *vfs, int size, char *bytes) {
  (void)vfs;
  return getentropy(bytes, (size_t)size) == 0 ? size : 0;
}

static int tell_time(sqlite3_vfs *vfs, sqlite3_int64 *julian_ms) {
  (void)vfs;
  *julian_ms = UNIX_EPOCH_IN_JULIAN_MS + (sqlite3_int64)time(NULL) * 1000;
  return SQLITE_OK;
}

int sqlite3_os_init(void) {
  // SQLite links it into a list of its own.
  static sqlite3_vfs vfs = {.iVersion = 2,
                            .szOsFile = sizeof(sqlite3_file),
                            .mxPathname = 1,
                            .zName = "no_files",
                            .xOpen = refuse_to_open,
                            .xAccess = refuse_access,
                            .xFullPathname = refuse_path,
                            .xRandomness = fill_randomly,
                            .xCurrentTimeInt64 = tell_time};
  return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }
