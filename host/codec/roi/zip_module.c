/* The shared object that links libzip. Packaging tools follow its link to the library, as they
 * could not follow a name given to dlopen(). */
#include "codec/roi/libzip.h"

#define ADDRESS(name) name,

const libzip_functions imgfilter_libzip = {LIBZIP_FUNCTIONS(ADDRESS)};
