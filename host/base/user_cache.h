/* The folder imgfilter in the user's cache folder. Losing what it holds only ever costs time. */
#ifndef BASE_USER_CACHE_H
#define BASE_USER_CACHE_H

#include "base/paths.h"

/* False if the user has no such folder. */
PRINTF_LIKE(2) bool user_cache_path(path_text *path, const char *name_format, ...);

/* Makes the folders above such a path. If that fails, so does opening the file. */
void user_cache_prepare(path_text path);

/* Each folder in the cache is kept to this size, by removing what was used longest ago. */
enum { USER_CACHE_FOLDER_BYTES = 256 << 20 };

/* Marks a file as just used. */
void user_cache_touch(const char *path);

/* Call after adding a file. Brings that file's folder within the limit, and spares the file. */
void user_cache_trim(const char *added);

#endif
