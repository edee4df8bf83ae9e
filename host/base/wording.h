/* How messages name the options that would cure a failure. Each front end spells them its own way.
 */
#ifndef BASE_WORDING_H
#define BASE_WORDING_H

typedef struct wording {
    const char *series, *max_pixels;
    const char *palette_indices, *palette_colors;
    const char *plugin_folder;  /* goes before the folder's path */
    const char *sequence_files; /* chooses them */
    /* May be NULL. Returns how the option of this name is written, or NULL if there is none. */
    const char *(*spelling_of)(const char *name);
} wording;

/* The names in the public header, until a program sets others. Set them before any thread starts;
 * they must last. */
const wording *option_wording(void);
void option_wording_set(const wording *w);

#endif
