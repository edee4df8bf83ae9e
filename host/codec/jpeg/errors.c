#include "codec/jpeg/errors.h"

static void escape(j_common_ptr jpeg)
{
    longjmp(((jpeg_errors *)jpeg->err)->escape, 1);
}

static void on_message(j_common_ptr jpeg, int level)
{
    (void)level;
    switch (jpeg->err->msg_code) {
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_MUST_RESYNC:
    case JWRN_BOGUS_PROGRESSION:
#ifdef D_ARITH_CODING_SUPPORTED
    case JWRN_ARITH_BAD_CODE:
#endif
        escape(jpeg);
        break;
    default:
        break;
    }
}

struct jpeg_error_mgr *jpeg_errors_init(jpeg_errors *errors)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.emit_message = on_message;
    return &errors->manager;
}
