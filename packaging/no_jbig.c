/* Stands in for libjbig in the wheel. Debian's libtiff cannot load without it, but it is under the
 * GPL and only reads some faxes. Decoding fails with a message, and imgfilter never encodes JBIG.
 * The parameters are left out, since none is used. */

#define STAND_IN(type, name, result)                                                               \
    type name(void);                                                                               \
    type name(void)                                                                                \
    {                                                                                              \
        return result;                                                                             \
    }

STAND_IN(int, jbg_dec_in, 1) /* anything but 0 is a failure */
STAND_IN(const char *, jbg_strerror,
         "imgfilter's wheel does not read JBIG; save the file again with LZW or Deflate")
STAND_IN(int, jbg_newlen, 0)
STAND_IN(int, jbg_dec_init, 0)
STAND_IN(int, jbg_dec_getsize, 0)
STAND_IN(int, jbg_dec_getimage, 0)
STAND_IN(int, jbg_dec_free, 0)
STAND_IN(int, jbg_enc_init, 0)
STAND_IN(int, jbg_enc_out, 0)
STAND_IN(int, jbg_enc_free, 0)
